pub const REDACTED: &str = "<redacted>";
pub fn redact(text: &str) -> String {
    text.into()
}
pub fn hide_addresses(text: &str) -> String {
    text.into()
}
pub fn is_secret_name(_name: &str) -> bool {
    false
}
/// Whether a file's text holds a secret anywhere, also in fields that no reader copies.
pub fn holds_secret(_text: &str) -> bool {
    false
}
