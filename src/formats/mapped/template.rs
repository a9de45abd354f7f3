//! Text with fields in braces: `{backend} {driver}`.

#[derive(Debug, Clone, PartialEq)]
pub struct Template(Vec<Piece>);

#[derive(Debug, Clone, PartialEq)]
enum Piece {
    Text(String),
    Field(String),
}

impl Template {
    /// The error goes on from the key.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const UNBALANCED: &str = "has a brace without its partner. Write each field as {name}";
        let mut stretches = text.trim().split('{');
        let mut pieces = vec![Piece::Text(stretches.next().unwrap_or_default().into())];
        for stretch in stretches {
            let (field, after) = stretch.split_once('}').ok_or(UNBALANCED)?;
            if field.trim().is_empty() {
                return Err("has empty braces. Write a field's name in them");
            }
            pieces.extend([Piece::Field(field.trim().into()), Piece::Text(after.into())]);
        }
        if pieces.iter().any(|piece| matches!(piece, Piece::Text(text) if text.contains('}'))) {
            return Err(UNBALANCED);
        }
        pieces.retain(|piece| *piece != Piece::Text(String::new()));
        Ok(Self(pieces))
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| if let Piece::Field(name) = piece { Some(name.as_str()) } else { None })
    }

    /// Empty if it has fields and all of them are, since what stands between them then means nothing.
    pub fn fill<E>(&self, mut value_of: impl FnMut(&str) -> Result<String, E>) -> Result<String, E> {
        let (mut text, mut has_value) = (String::new(), self.fields().next().is_none());
        for piece in &self.0 {
            match piece {
                Piece::Text(constant) => text += constant,
                Piece::Field(name) => {
                    let value = value_of(name)?;
                    has_value |= !value.is_empty();
                    text += &value;
                }
            }
        }
        Ok(if has_value { text.trim().into() } else { String::new() })
    }
}
