//! The `speedmatrix` command.

fn main() -> std::process::ExitCode {
    speedmatrix::run_command_line()
}
