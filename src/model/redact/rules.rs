//! What is hidden, and so what is warned of: each rule names a cue, and the patterns around it.
//!
//! For each cue in a text, the first rule that fits decides. The patterns are regular expressions that may use the
//! [`PARTS`] below. A test checks each rule against its example, in which `«…»` marks what it hides.

use super::judge::When::{self, Field, Generated, Sentence, Spoken};
use Cue::{After, Flag, KeyList, Name, Plural, Prefix, Quoted, Word};

#[rustfmt::skip]
pub const SECRETS: &[Rule] = &[
    // First, because generated text is full of it.
    rule("the key result", Word).sign(r"{_}+[\w(]|[;()]").keep(),

    // Lists and blocks
    rule("api_key = [«a», «b»]", Name).sign(r"{is}\[\s*").value(r"{item}").next(r"[,:\s]+").when(Field),
    rule("API_KEYS=(«a» «b»)", Plural).sign(r"{is}[({]\s*").value(r"{item}").next(r"[,:\s]+"),
    rule("auth: {user: a}", Name).sign(r"{q}{_}*:{_}*\{").keep(),
    rule("api_key: |\n  «a»\n  «b»", Name).sign(r"{q}{_}*:{block}").value(r"{block line}").next(r"{nested}").when(Field),

    // Flags
    rule("set `--api-key` first", Flag).sign(r"`(?:[^\n=: ]| [^`=:]|$)").keep(),
    rule("`--api-key` `«a»` works", Flag).sign(r"` +()`"),
    rule("[--api-key,«a»,«b»]", KeyList).sign(r"{q},{gap}*").value(r"{word}(?:{end}|[,\]])").next(r",{gap}*"),
    rule("--api-key «a» «b» -v", KeyList).sign(r"{is}|{q}{gap}+").next(r#"{lone line}|(?:["'],)?(?:{_}|,\s*|{continued})+"#),
    rule("[--hf-token,«a»,b]", Flag).sign(r"{q},{gap}*").value(r"{word}(?:{end}|[,\]])"),
    rule("--hf-token «a» b", Flag).sign(r"{q}{gap}+()[^\s=:]"),

    // A name, a sign and a value
    rule("set `HF_TOKEN=` or `b`", Quoted).sign(r"=`[\s,.;)]").keep(),
    rule("-e 'HF_TOKEN=«a b»'", Quoted).sign(r"{sign}(){quoted rest}").value(r#"((?:"[^"\n]*"|[^\n])*?){closing quote}"#).when(Field),
    rule("--hf-token= «a»", Flag).sign(r"{is}"),
    rule("API_KEY= serve", Name).sign(r"={_}").keep(),
    rule("{\"api_key\":«1234»,\"a\":1}", Quoted).sign(r#"\\*["'`]{is}"#).value(r"{word}(?:{end}|[,}])").when(Field),
    rule("- HF_TOKEN=«a b»", Name).before(r"{line start}- +").sign(r"={scheme}").value(r"{line}"),
    rule("HF_TOKEN: «a b» # mine", Name).before(r"{line start}(?:- +)?").sign(r"{_}*:(?:{_}+|\b){scheme}").value(r"{line}").when(Field),
    rule("/x?token=«a»&page=2", Name).before(r"[?&]").sign(r"=").value(r"{word}(?:{end}|[&#])"),
    rule("${HF_TOKEN:-«a»}/x", Name).before(r"\$\{").sign(r"{is}").value(r"{word}(?:{end}|[,}])"),
    rule("export HF_TOKEN=«a»;serve", Name).before(r"export ").sign(r"{is}").value(r"{word}(?:{end}|;)"),
    rule("HF_TOKEN=«a» serve", Name).sign(r"{q}\]?=(?:\\\n\s*)?{scheme}()[^>]"),
    rule("token = '«a»'", Name).before(r"{line start}(?:- +)?").sign(r"{is}").when(Field),
    rule("Invalid API key: «a»", Name).sign(r"{is}").when(Sentence),

    // A name and a value with no sign between them
    rule("- name: HF_TOKEN\n  value: «a b»", Name).before(r"{name:}").sign(r#"{to value}(?:{block})?()[^\s"'\\]"#).value(r"{line}").next(r"{nested}()[^:\n]*(?:\n|$)"),
    rule("{name: HF_TOKEN, value: '«a»'}", Name).before(r"{name:}").sign(r"{to value}").value(r"{word}(?:{end}|[,}])"),
    rule("- value: «a»\n  name: HF_TOKEN", Name).far_before(r"{value:}{name:}").sign(r"{q}\s*(?:[,}\n#]|$)").keep(),
    rule("ENV HF_TOKEN «a»", Name).before(r"\b(?:ENV|set|setenv|setx)(?: +[-/]\w*-?\w*)* +{q}").sign(r"{q}{_}+").when(When::Variable),
    rule("Set-Item Env:HF_TOKEN -Value «a»", Name).sign(r"{q}{_}+-Value +"),
    rule("setdefault('HF_TOKEN', '«a»')", Quoted).before(r#"\([ \\]*["'`]"#).sign(r"{q}{_}*, *").value(r"{word}(?:{end}|[,)])"),
    rule("| HF_TOKEN | «a» |", Name).before(r"\|[ *]*{q}").sign(r"{q}\**{_}*\| *").value(r"{word}(?:{end}|\|)").when(Sentence),
    rule("my password is «Xk29fPq7»", Name).sign(r"{_}+(?:is |was )?()[[:alnum:]]{8,}[.,;]?(?:\s|$)").value(r"[[:alnum:]]+").when(Spoken),

    // Programs and protocols that take a secret without naming it
    rule("curl -u «me:a» url", After(&["curl "])).sign(r"{curl user}").next(r"{curl user}"),
    rule("docker login -u me -p «a»", After(&["login "])).sign(r"(?:(?:[^\n;&|]|\\\n)*? )?-p[ =]+"),
    rule("sshpass -p «a» ssh x", After(&["sshpass "])).sign(r" *-p *"),
    rule("wandb login --relogin «0a1b»", After(&["login "])).before(r"(?:wandb|swanlab|vault) +").sign(r" *(?:--host[ =]\S+ +|--[\w-]+ +|-k +)*()[^\s&|;#<-]").when(When::NoWord),
    rule("echo «a» | sudo -S x", After(&["echo ", "printf "])).sign(r#"(?:-[ne]+ |["']?%s(?:\\n)?["']? )? *()[^\n|]*\|{reads a secret}"#).value(r"{word}(?:{end}|\|)"),
    rule("sudo -S x <<< «a»", After(&["sudo "])).sign(r"{-S}[^\n;|&]*?<<< *"),
    rule("mysql -u me -p«a» db", After(&["mysql", "mariadb"])).sign(r"{same command}-p()\S"),
    rule("mongosh -u me -p «a»", After(&["mongo"])).sign(r"(?:sh|dump|restore|export|import)(?: {same command}| )-p +"),
    rule("redis-cli -h x -a «a»", After(&["redis-cli"])).sign(r"{same command}-a +"),
    rule("ipmitool -U me -P «a» sdr", After(&["ipmitool"])).sign(r"{same command}-P *"),
    rule("plink -pw «a» x", After(&["plink", "pscp"])).sign(r"{same command}-pw +"),
    rule("smbclient -U «me%a» x", After(&["smbclient"])).sign(r"{same command}-U *"),
    rule("lftp -u «me,a» x", After(&["lftp"])).sign(r"{same command}-u +"),
    rule("/x?sig=«a»&page=2", After(&["sig=", "signature=", "Signature="])).before(r"[?&](?:X-\w+-)?").value(r"{word}(?:{end}|[&#])"),
    rule("sent Bearer «a1.b2» twice", After(&["Bearer ", "bearer ", "BEARER "])).sign(r" *").value(r"[\w.~+/=-]*[\w~+/=-]").when(When::NoWord),
    rule("ssh://git@host/x", After(&["://"])).sign(r#"git@[^\s"/@]*(?:[\s"/]|$)"#).keep(),
    rule("https://«me:p@ss»@host/x", After(&["://"])).value(r#"([^\s"/]+)@"#),
    rule("redis://«me:pa/ss»@host", After(&["://"])).sign(r#"()[^\s"/\[]*:(?:[^\s"/:\d$][^\s"/:]*)?/[^\s"@]*@"#).value(r"[^@]+"),

    // Secrets that give themselves away
    rule("«-----BEGIN RSA PRIVATE KEY-----\na»", Prefix(&["-----BEGIN "])).sign(r"[\w ]*PRIVATE KEY[\w ]*-----").value(r".*?(?:PRIVATE KEY[\w ]*-----|$)"),
    rule("«hf_abcdefghijklmnopqrst»", Prefix(&["hf_"])).value(r"[\w-]{20,}").when(When::Unbroken),
    rule("«sk-proj-1234»", Prefix(&["sk-"])).value(r"[\w-]{8,}").when(Generated),
    rule("«xoxb-1234567890»", Prefix(&["sk_live_", "xoxb-", "xoxp-"])).value(r"[\w-]{10,}").when(Generated),
    rule("«AKIA0123456789ABCDEF»", Prefix(&["AKIA", "ASIA", "dckr_pat_", "glpat-"])).value(r"[\w-]{16,}").when(Generated),
    rule("«gsk_0123456789abcdefghij»", Prefix(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "gsk_", "nvapi-"])).value(r"[\w-]{20,}").when(Generated),
    rule("«r8_0123456789abcdefghij0123456789»", Prefix(&["AIza", "r8_", "rpa_", "xai-"])).value(r"[\w-]{30,}").when(Generated),
    rule("«eyJ0123456789.abcdefghij.0123456789».", Prefix(&["eyJ"])).value(r"[\w.-]{29,}[\w-]").when(Generated),
];

/// A home directory, from the start of its path to the account's name. These cause no warning.
#[rustfmt::skip]
pub const HOMES: &[Rule] = &[
    rule("«/home/ANN»/models", Prefix(&["/home", r"\home"])).far_before(r"{path start}").sign(r"\d*{slash}(){domain}{slash}(?:{usual folder})").value(r"{account}"),
    rule("«/nfs/home/users/ann»/m", Prefix(&["/home", r"\home"])).far_before(r"{path start}").sign(r"\d*{slash}").value(r"(?:(?:{group}|{domain}){slash})*{account}"),
    rule("/etc/users/chat.jinja", After(&["/users", r"\users"])).before(r"[{letters}.]").keep(),
    rule(r"«C:\Users\Ann Lee»\m", Prefix(&["/users", r"\users", "/Users", r"\Users"])).far_before(r"{path start}").sign(r"\d*{slash}").value(r"{windows account}"),
    // After a colon, `/root` is the container's side of a volume.
    rule("«/root»/m -v a:/root", Prefix(&["/root"])).before(r"(?:^|[^{letters}.:/})~>$])").value(r"()(?:[^{letters}.]|$)"),
];

/// An account's name in a path that is no home directory. These cause no warning.
#[rustfmt::skip]
pub const ACCOUNTS: &[Rule] = &[
    rule("/scratch/models/m", After(&["/media/", "/scratch/"])).sign(r"(?:{usual folder}|(?:cache|tmp|hf|huggingface|users?)\b|[\w-]+\.\w+(?:[^\w/]|$))").keep(),
    rule("/run/media/«ann»/disk", After(&["/media/", "/scratch/"])).before(r"(?:^|[^{letters}./]|file://)(?:/run|/mnt|/lustre|/gpfs|/nfs)?").value(r"{account}"),
    rule("/data/users/«ann»/m", After(&["/users/", "/user/"])).before(r"/(?:data|gpfs|lustre|mnt|nfs|raid|scratch|shared|storage|work)\d*").value(r"{account}"),
    rule("cd ~«ann»", After(&["~"])).before(r"\bcd +").value(r"[a-z_][\w.-]*"),
    rule("-m ~«ann»/m", After(&["~"])).before(r#"(?:^|[\s=:,"'`(])"#).sign(r"()[a-z_][\w.-]*/(?:[^s]|s\w|$)").value(r"[^/]+"),
];

/// A part may use those below it.
#[rustfmt::skip]
pub const PARTS: &[(&str, &str)] = &[
    // A value as the shell reads it, and what ends it. Punctuation can be part of a password, so it ends the word
    // only if nothing follows.
    ("{item}", r"{word}(?:{end}|[,:\]{})])"),
    ("{word}", r"((?:{string})?(?:{string}|\\.|.)*?)"),
    ("{end}", r#"{_}|\n|$|&&|\\\n[\s-]|[,;][A-Z_]{2,}=|[;&|,)\]}`]+[."']*(?:\s|$)|\\?["'](?:[\s,;)\]}"']|$)"#),
    ("{string}", concat!(
        r#"""".*?"""|'''.*?'''|'\\''.*?'\\''|'"'"'.*?'"'"'|"(?:\\.|[^"\\])*"|\$?'[^']*'|`[^`]*`|"#,
        r#"\\".*?\\"|["'][^\n]*|“[^”\n]*”?|‘[^’\n]*’?|\$\([^)\n]*\)?|\$\{[^}\n]*\}*"#,
    )),
    ("{quoted rest}", r#"[^\s"'\\=>*-](?:[^\n ]| +[^\n -])*? *{closing quote}"#),
    ("{closing quote}", r#"\\*["'`](?:[\s,;.)\]}]|$)"#),

    // Between a name and its value
    ("{is}", r"{q}{sign}"),
    ("{sign}", r"[\]*}]*{_}*(?::=|:-|\?=|=>|=|:)(?:\*\* )?{_}*(?:\\\n\s*)?{scheme}"),
    ("{scheme}", r"(?:(?:[Bb]earer|Basic|Token) +)?"),
    ("{gap}", r"(?:{_}|,|{continued}|# [^\n]*|\n[ \t]*- |\n)"),
    ("{continued}", r"[\\`^]{_}*\n"),
    ("{reads a secret}", r"(?:[^\n]*(?:-stdin|--with-token)| *sudo {-S}| *(?:sudo +)?(?:su|chpasswd|kinit)\b)"),
    ("{-S}", r" *(?:-[gpu] +\S+ +|-[a-zA-Z]+ +)*?-[a-zA-Z]*S"),
    ("{same command}", r"(?:[^\n;&|]|\\\n)*? "),
    ("{curl user}", r"(?:(?:[^\n]|\\\n)*?\s)?(?:--user[ =]+|-u *)"),

    // YAML
    ("{line}", r#"([^\s"'\\](?:[^\n ]| +[^\n #-]| +-[^\n-])*?)[ ,\\\r]*(?: #|\n|$)"#),
    ("{block}", r"{_}*(?:[|>][\d+-]*)?{_}*(?:# [^\n]*)?{nested}"),
    ("{block line}", r"((?:[^\n:]|:\S)*[^\s:]){_}*(?:\n|$)"),
    ("{nested}", r"{_}*\n(?:[ \t]*- +|[ \t]+)"),
    ("{lone line}", r#"(?:{_}*(?:# [^\n]*)?\n)+(?:[ \t]*- +|[ \t]+)()(?:["']|[^\s=]+=*(?:{_}*(?:\n|$)| +[#\\-]))"#),
    ("{value:}", r#"[Vv]alue{q}:\s*(?:[|>][+-]?\s+)?("[^"]*"|'[^']*'|[^\n{}]*[^\s,]),?(?:\s+#[^\n]*)?\s*"#),
    ("{name:}", r"{q}[Nn]ame{q}: *{q}"),
    ("{to value}", r"{q}{_}*(?:[,#]|\n *[^\s-])(?:[^}\n]|\n *[^\s-])*?alue{q}: *"),
    ("{line start}", r"(?:^|\n)[ \t]*"),

    // Paths: a drive, a file URL, a WSL share, or an absolute path that is no part of a web address.
    ("{path start}", concat!(
        r"(?:^|[^{letters}./])([A-Za-z]:{path})|file://({path})|(\\\\+wsl\${path})|",
        r"(?:^|[^{letters}./\\$~}:])(?:(?:-|\.\.)[{letters}.]*)?((?:[/\\]{path})?)|:((?:(?:\\|/[{letters}.]){path})?)",
    )),
    ("{path}", r"[{letters}./\\]*"),
    ("{slash}", r"[/\\]\\*"),
    ("{group}", r"[Uu]sers\d*|accounts|faculty|local|people|staff|students"),
    ("{domain}", r"[A-Z][A-Z\d.-]+"),
    ("{usual folder}", r"\.|(?i:data|llama|models?\b|sglang|vllm|[\w.-]*(?:\db\b|\.gguf))"),
    ("{windows account}", r"([{letters}.]+(?: [A-Z\x{c0}-\x{1fff}][{letters}.]*)+)[/\\]|{account}"),
    ("{account}", r"[{letters}.]*[{letters}]"),
    ("{letters}", r"\w@+\-\x{c0}-\x{1fff}\x{3040}-\x{d7ff}"),

    ("{q}", r#"(?:\\*["'`])?"#),
    ("{_}", r"[ \t\r\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}]"),
];

#[derive(Clone, Copy)]
pub enum Cue {
    /// Any name of a secret, as `names` tells them.
    Name,
    /// `key` or `token` alone.
    Word,
    /// A secret's name with a dash before it.
    Flag,
    /// `--api-key`, after which vLLM takes any number of keys.
    KeyList,
    /// Such a name right after a quote.
    Quoted,
    /// Such a name that ends in `s`.
    Plural,
    /// One of these, which stays.
    After(&'static [&'static str]),
    /// One of these, which is hidden with what follows.
    Prefix(&'static [&'static str]),
}

pub struct Rule {
    #[cfg_attr(not(test), expect(dead_code))]
    pub example: &'static str,
    pub cue: Cue,
    /// What must stand right before the cue. A group in it is hidden.
    pub before: Option<&'static str>,
    /// How many bytes `before` sees. For a `Prefix` it sees no further than the start of the word.
    pub lead: usize,
    /// What must follow the cue. The value starts where this ends, or else at its `()`.
    pub sign: &'static str,
    /// What to hide, or a group in it. One shell word, unless the rule says otherwise.
    pub value: &'static str,
    /// The sign before each further value.
    pub next: Option<&'static str>,
    pub when: When,
}

const fn rule(example: &'static str, cue: Cue) -> Rule {
    Rule { example, cue, before: None, lead: 40, sign: "", value: "{word}(?:{end})", next: None, when: When::Always }
}

impl Rule {
    const fn before(self, pattern: &'static str) -> Self {
        Self { before: Some(pattern), ..self }
    }

    const fn far_before(self, pattern: &'static str) -> Self {
        Self { lead: 600, ..self.before(pattern) }
    }

    const fn sign(self, sign: &'static str) -> Self {
        Self { sign, ..self }
    }

    const fn value(self, value: &'static str) -> Self {
        Self { value, ..self }
    }

    /// Nothing after the cue is hidden, and no later rule is tried.
    const fn keep(self) -> Self {
        self.value("")
    }

    const fn next(self, pattern: &'static str) -> Self {
        Self { next: Some(pattern), ..self }
    }

    const fn when(self, when: When) -> Self {
        Self { when, ..self }
    }
}
