use proptest::prelude::*;

use super::*;

fn strict(text: &str) -> String {
    redact(text.into(), Style::Strict)
}

fn hide_addresses(text: &str) -> String {
    super::hide_addresses(text, Doubt::Hide)
}

/// `«…»` marks what must go; everything else must stay.
#[track_caller]
fn check_as(style: Style, marked: &str, replacement: &str) {
    let pieces = marked.split(['«', '»']).enumerate();
    let expected: String = pieces.map(|(index, piece)| if index % 2 == 1 { replacement } else { piece }).collect();
    assert_eq!(redact(marked.replace(['«', '»'], ""), style), expected);
    assert_eq!(redact(expected.clone(), style), expected, "a second pass changes it");
}

/// In commands and in notes alike. What is hidden is warned of, and nothing else is.
#[track_caller]
fn check(marked: &str) {
    check_as(Style::Strict, marked, REDACTED);
    check_as(Style::Prose, marked, REDACTED);
    let pieces = marked.split(['«', '»']).enumerate();
    let real: String = pieces.map(|(index, piece)| piece.replace("abc", ["abc", "abcdef"][index % 2])).collect();
    if marked.contains("«abc»") || !marked.contains('«') {
        assert_eq!(holds_secret(&real), marked.contains('«'), "{real}");
    }
}

#[test]
fn each_rule_hides_its_example() {
    for (table, replacement) in [(rules::SECRETS, REDACTED), (rules::HOMES, "$HOME"), (rules::ACCOUNTS, "$USER")] {
        for rule in table {
            check_as(Style::Strict, rule.example, replacement);
            let text = rule.example.replace(['«', '»'], "");
            let alone = Scanner::new(std::slice::from_ref(rule));
            let hidden = alone.find(&text, Style::Strict).map(|span| &text[span]);
            assert!(hidden.eq(rule.example.split(['«', '»']).skip(1).step_by(2)), "{}", rule.example);
        }
    }
}

#[test]
fn flags_in_any_spelling_and_quoting() {
    for marked in [
        "serve --api-key «abc» --port 80",
        "serve --api_key=«abc» --port 80",
        "serve --apiKey\t«12345»",
        "serve --API-KEY «abc»",
        "serve —api-key «abc» --tp 2",
        "serve --api-key '«a b»' --admin-api-key \"«c\\\" d»\" -v",
        "serve --api-key «'a'\"b c\"d» -v",
        "serve --api-key «a\\ b» -v",
        "serve --api-key “«a b»” -v",
        "serve --api-key «-Xy_12-Zq» -v",
        "serve --api-key «a&b;c|d» && echo done",
        "serve --api-key «abc»; echo done",
        "serve --api-key «$(cat key file)» -v",
        "serve --api-key \"«unclosed quote»\nnext line",
        "llama-server -hft «abc» --api-key «one,two» -m x.gguf",
        "serve --ssl-keyfile-password «abc» --ssl-keyfile k.pem",
        "curl -u «me:abc» https://example.com",
    ] {
        check(marked);
    }
}

#[test]
fn every_key_of_a_list() {
    for marked in [
        "vllm serve m --api-key «one» «two» '«three»' --port 80",
        "vllm serve m --api-key «one» \\\n  «two» \\\n  --port 80",
        "vllm serve --api-key «one» Qwen/Qwen3-8B",
        "vllm serve m --api-key «one» > log 2>&1 &",
        "vllm serve m --api-key «one»\necho done",
        "[\"--api-key\", \"«one»\", \"«two»\", \"--port\", \"80\"]",
        "command: [--api-key,«one»,--port,80]",
        "command:\n  - --api-key\n  - «one»\n  - \"«two»\"\n  - --port\n  - 80",
        "command:\n  - \"--api-key\"\n  - «one»\nports:\n  - 80:80",
        "  command: >\n    --api-key\n    «one»\n    «two»\n    --port 80\n  ipc: host",
        "  command: serve --api-key «one»\n  ipc: host",
        "{\"api_keys\": [\"«one»\", \"«two»\"], \"port\": 80}",
        "api_keys:\n  - «one»\n  - «two»\nport: 80",
    ] {
        check(marked);
    }
}

#[test]
fn line_continuations_and_nested_commands() {
    for marked in [
        "serve \\\n  --api-key \\\n  «abc» \\\n  --port 80",
        "serve --api-key «abc»\\\n  --port 80",
        "serve --api-key «ab\\\ncd» --port 80",
        "serve --api-key=\\\n«abc» --port 80",
        "serve --api-key `\n  «abc» `\n  --port 80",
        "serve --api-key ^\n  «abc» ^\n  --port 80",
        "sh -c \"serve --api-key «abc»\" && echo \"done\"",
        "sh -c \"serve --api-key \\\"«a b»\\\" -v\"",
        "sh -c 'HF_TOKEN=«abc» serve --port 80'",
        "Start it with `serve --api-key «abc»`, then wait.",
    ] {
        check(marked);
    }
}

#[test]
fn variables_and_keys() {
    for marked in [
        "HF_TOKEN=«abc» VLLM_API_KEY='«a b»' vllm serve",
        "export OPENAI_API_KEY_2=\"«abc»\"",
        "docker run -e \"HF_TOKEN=«a b»\" --env=DB_PASS=«abc» -e HF_TOKEN image",
        "docker run -e HUGGING_FACE_HUB_TOKEN=«${HF_TOKEN:-abc}» image",
        "echo ${HF_TOKEN:-«abc»}",
        "environment:\n  - HF_TOKEN=«a b» # mine\n  - TP=2",
        "environment:\n  HF_TOKEN: «a b»\n  PGPASSWORD: \"«abc»\"\n  TP: 2",
        "api_key: >-\n  «abc»\nport: 80",
        "- name: HF_TOKEN\n  value: «abc»\n- name: TP\n  value: 2",
        "ENV HF_TOKEN «abc»",
        "$env:HF_TOKEN = \"«abc»\"",
        "os.environ['HF_TOKEN'] = '«abc»'",
        "--config '{\"apiKey\":\"«abc»\",\"secret\":«123»,\"max_tokens\":5}'",
        "{\\\"api_key\\\": \\\"«abc»\\\", \\\"tp\\\": 2}",
        "ServerArgs(api_key='«abc»', admin_api_key=None, tp=2)",
        "Invalid API key: «abc»",
        "token: «abcdef»",
        "**Password:** «abc»",
    ] {
        check(marked);
    }
}

#[test]
fn headers_urls_and_known_shapes() {
    let hub = format!("hf_{}", "aB3".repeat(11));
    for marked in [
        "curl -H 'Authorization: Bearer «abc»' -H \"x-api-key: «abc»\" url",
        "sent Bearer «a1.b2» twice",
        "git clone https://«me:p@ss»@example.com/x.git",
        "redis://«me:pa/ss»@example.com",
        "https://example.com/x?token=«abc»&page=2&sig=«abc»#top",
        &format!("login with «{hub}»."),
        "the key «sk-proj-12345678» was refused",
        "«-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----» end",
    ] {
        check(marked);
    }
}

#[test]
fn harmless_text_stays() {
    for text in [
        "serve --max-tokens 5 --tokenizer a/b --max-total-tokens=9 --max-num-batched-tokens 8192 --tokenizer-mode auto",
        "serve --api-key-file keys.txt --ssl-keyfile k.pem --eos-token '</s>' --forced-token-id 5 --token-targeting exact",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN=1 HF_TOKEN_PATH=/t TOKENIZERS_PARALLELISM=false HF_TOKEN= serve",
        "serve --api-key --port 80",
        "docker run -u 1000:1000 -p 80:80 -v ~/.cache:/root/.cache image@sha256:abc",
        "--speculative-config '{\"num_speculative_tokens\": 3, \"pass_config\": {}}' --hf_overrides x",
        "Time to first token: 37 ms. The key result is a bearer token check.\nKey: blue is faster",
        "Set `--api-key` to protect it.",
        "ssh://git@example.com/x https://example.com:8080/@me https://example.com/home/page docs/home/index.md",
        "task-1234567890 hf_hub_enable_hf_transfer_for_all",
    ] {
        check(text);
    }
}

#[test]
fn home_directories() {
    for (text, expected) in [
        ("\"/home/ann/bin/x\" --m=/Users/ann/m", "\"$HOME/bin/x\" --m=$HOME/m"),
        ("-v /mnt/nfs/home/ann/c:/c -v/home/ann:/d", "-v $HOME/c:/c -v$HOME:/d"),
        ("PATH=/bin:/home/ann/bin /root/m.gguf /rootfs", "PATH=/bin:$HOME/bin $HOME/m.gguf /rootfs"),
        ("C:\\Users\\Ann Lee\\m.gguf c:/Users/ann/m", "$HOME\\m.gguf $HOME/m"),
        ("file:///home/ann/m is in /home/ann.", "file://$HOME/m is in $HOME."),
    ] {
        assert_eq!(strict(text), expected);
        assert_eq!(strict(expected), expected);
    }
}

#[test]
fn addresses() {
    assert_eq!(
        hide_addresses("http://gpu-box.lan:8000/v1 10.1.2.3 node7:8000 [fd00::12] host='box' 127.0.0.1 at 10:19:11"),
        "http://<host>:8000/v1 <host> <host>:8000 [<host>] host='<host>' 127.0.0.1 at 10:19:11"
    );
    assert_eq!(hide_addresses("--host 0.0.0.0 --port 80"), "--host 0.0.0.0 --port 80");
}

#[test]
fn only_real_secrets_cause_a_warning() {
    let padding = "\"inter_token_latency\": 1, \"eos_token\": \"<|end|>\", ".repeat(50);
    assert!(holds_secret(&format!("{padding}\"VLLM_API_KEY\": \"abcdef\", {padding}")));
    assert!(!holds_secret(&format!(
        "{{\"command\": \"{} --api-key <redacted>\"}},\n  \"tool\": {{\"a\": 1}}",
        "x ".repeat(99)
    )));
    for value in ["null", "\"\"", "\"EMPTY\"", "\"<redacted>\"", "\"$KEY\""] {
        assert!(!holds_secret(&format!("{padding}\"api_key\": {value}, {padding}")), "{value}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_jumble_of_syntax_is_survived(
        pieces in prop::collection::vec(prop::sample::select(&[
            "--api-key", "HF_TOKEN", "key", "=", ":", " ", "\n", "\\", "\"", "'", "`", "[", "]", ",", "- ", "é", "“",
            "$(", "${", "://", "@", "/home/", "C:", "/root", "Bearer ", "a1", "#", "|", "value", "ENV ", "file",
        ][..]), 0..14)
    ) {
        let text = pieces.concat();
        holds_secret(&text);
        hide_addresses(&text);
        let planted = format!("{text}\n\nserve --api-key Zq9Zq9Zq9");
        prop_assert!(!strict(&planted).contains("Zq9"), "{planted:?}");
    }
}

#[test]
fn lists_of_variables_in_any_order() {
    for marked in [
        "- name: VLLM_API_KEY\n  value: >-\n    «abc»\n- name: TP\n  value: 2",
        "- name: VLLM_API_KEY\n  # rotated\n  value: «a b»",
        "- name: TP\n  value: 2\n- value: «abc»\n  name: VLLM_API_KEY\n- value: 4\n  name: PP",
        "[{\"name\": \"TP\", \"value\": \"2\"}, {\"value\": \"«abc»\", \"name\": \"HF_TOKEN\"}]",
        "VLLM_API_KEY: # live\n  «abc»\nX_API_KEY: |+\n  «abc»",
        "API_KEYS=(\n  «one»\n  \"«two»\"\n)\nserve",
        "{\"api_keys\":{\"«ann»\":\"«abc»\"},\"tp\":2}",
    ] {
        check(marked);
    }
}

#[test]
fn other_ways_to_set_or_pass_a_secret() {
    for marked in [
        "[Environment]::SetEnvironmentVariable(\"HF_TOKEN\",\"«abc»\",\"User\")",
        "${env:HF_TOKEN} = '«abc»'",
        "Set-Item -Path Env:HF_TOKEN -Value \"«abc»\"",
        "setx /M HF_TOKEN «abc»\nset --export HF_TOKEN «abc»",
        "os.environ.setdefault(\"VLLM_API_KEY\", \"«abc»\")",
        "curl url \\\n  -u «me:abc» -u«me:abc»",
        "echo «abc» | docker login --password-stdin",
        "serve --api-key=«one» «two» «ab/cd.ef» -v",
        "VLLM_KEY_PROD=«a» TOKEN_HF=«b» VLLM_KEYS=«c» PASS=«d» NO_LIMIT_API_KEY=«e»",
        "`HF_TOKEN`: «abc»\n`VLLM_API_KEY`=«abc»\n`--api-key` `«abc»` works\n| HF_TOKEN | «abc» |",
    ] {
        check(marked);
    }
}

#[test]
fn what_follows_a_secret_stays() {
    for marked in [
        "start() {\n  serve --api-key «abc»\n  echo done\n}",
        "  ExecStart=serve --api-key «abc»\n  Restart=always",
        "export VLLM_API_KEY=«abc»;vllm serve m",
        "--export=ALL,HF_TOKEN=«abc»,TP=4",
        "bash -c 'serve --api-key '\\''«abc»'\\'' --port 1 --tp 2'",
        "Pass --api-key to protect the server, or --api-key «abc» if you must.",
        "vllm serve --allow-credentials Qwen/Qwen3-8B",
        "- key: nvidia.com/gpu\nCost per 1M token = $0.20, ms/token = 12.5",
        "--chat-template /etc/users/chat.jinja SGLANG_TOKEN_USAGE_LIMIT=0.9",
    ] {
        check(marked);
    }
}

#[test]
fn less_usual_homes_and_hosts() {
    assert_eq!(strict("-v /srv/m:/home/ann/m /home2/ann /mnt/c/Users/Ann Lee/m"), "-v /srv/m:$HOME/m $HOME $HOME/m");
    assert_eq!(
        hide_addresses("--master_addr node7 --prefill n9.corp vllm==0.10.1.1"),
        "--master_addr <host> --prefill <host> vllm==0.10.1.1"
    );
}

#[test]
fn programs_that_take_a_secret_without_a_sign() {
    for marked in [
        "aws configure set aws_secret_access_key «abc»",
        "npm config set _authToken «abc»",
        "sshpass -p «abc» ssh x && sshpass -p«abc» ssh y",
        "GH_PAT=«abc» hf_pat=«abc» ./upload --pass «abc»",
        "docker login -p «abc» && docker run -p 80:80 image",
        "The API key is «Xk29fPq7», so set api_key to that.",
    ] {
        check(marked);
    }
}

#[test]
fn counts_of_tokens_are_no_secrets() {
    check("MAX_NEW_TOKEN=128 serve --num-draft-token 3 NEW_TOKEN=«abc» --max-api-key «1234»");
    check("draft_token: 4\nMulti-token: MTP 3 gives 40% more\n{\"Time to first token\": 1234.5678}");
    for (name, value) in [("max_tokens", "5"), ("output_tokens", "abc"), ("max_new_token", "128"), ("n_gen", "1")] {
        assert!(!is_secret_option(name, value), "{name}");
    }
    for (name, value) in [("api_key", "5"), ("my_token", "1234"), ("max_new_token", "abc"), ("key", "abc")] {
        assert!(is_secret_option(name, value), "{name}");
    }
}

#[test]
fn prose_loses_only_what_looks_like_a_secret() {
    for marked in [
        "Key: «throughput»",
        "Key:\n- «blue»\n- «red»",
        "The secret: «bigger» batches.",
        "Auth: «disabled»",
        "Password: «none needed»",
        "| Single-token | «41.5» |",
    ] {
        check_as(Style::Strict, marked, REDACTED);
        let text = marked.replace(['«', '»'], "");
        check_as(Style::Prose, &text, REDACTED);
        assert!(!holds_secret(&text), "{text}");
    }
    for marked in ["Key: «Xk29fPq7»", "The secret: «Xk29fP» again", "secret: «abc»", "my_token: «abc» # old"] {
        check(marked);
    }
}

#[test]
fn homes_below_a_folder_of_accounts() {
    for marked in [
        r"«/home/users/ann»/m «/home/CORP/ann»/m «\\wsl$\Ubuntu\home\ann»\m",
        "«/home/user»/m «/home/ANN»/Qwen3-8B file://«/users/ann»",
    ] {
        check_as(Style::Prose, marked, "$HOME");
    }
}

#[test]
fn hosts_go_and_file_names_stay() {
    for (text, expected) in [
        ("cannot reach llm.example.io:443.", "cannot reach <host>:443."),
        ("getaddrinfo ENOTFOUND gpu17.example.com", "getaddrinfo ENOTFOUND <host>"),
        ("Could not resolve host: gpu17, nor gpu17.example.org.", "Could not resolve host: <host>, nor <host>."),
        ("MASTER_ADDR=node7 proxy:443 a.example.rs:8000", "MASTER_ADDR=<host> <host>:443 <host>:8000"),
        ("mpirun -np 4 -H gpu1:2,gpu2:2 serve", "mpirun -np 4 -H <host> serve"),
        ("ask ann.lee+gpu@example.org, or ssh ann@10.1.2.3", "ask <email>, or ssh <host>"),
        ("https://<redacted>@box/x peer:fd00::12: refused", "https://<redacted>@<host>/x peer:<host>: refused"),
    ] {
        assert_eq!(hide_addresses(text), expected);
        assert_eq!(hide_addresses(expected), expected);
    }
    for text in [
        "File foo.py:1234, /src/ggml-cuda.cu:77 and src/a.test.js:1234 in std::bad_alloc",
        "python -m sglang.launch_server -m qwen2.5-7b.Q4_K_M.gguf ~/.local/bin/x vllm-0.11.dev",
        "docker run --ipc=host nvcr.io/nvidia/vllm:25.09-py3 image@sha256:abc qwen3:8b hf://org/m@main",
        "curl -H Accept:json localhost; mpirun -H localhost:2 serve --host 0.0.0.0",
        "git clone https://github.com/a/b git@github.com:a/b http://localhost:8000 [::1]",
    ] {
        assert_eq!(hide_addresses(text), text);
    }
}

#[test]
fn secrets_are_found_by_their_line() {
    assert_eq!(lines_with_secrets("a\r\nHF_TOKEN=abcd --api-key efgh\r\n\r\n--api-key $KEY\nGH_PAT=ijkl"), [2, 5]);
}
