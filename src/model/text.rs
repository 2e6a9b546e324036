//! HotSpot's text for something, with the application's names marked in it.

use std::fmt;
use std::ops::Range;

/// Text that knows which of its parts are class, method or field names, so that they can be replaced exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text {
    text: String,
    names: Vec<Range<u32>>,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.names.clear();
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Appends a name that comes from the Java program: `java/lang/String`, `hashCode`, a signature.
    pub fn push_name(&mut self, name: &str) {
        let start = self.text.len() as u32;
        self.text.push_str(name);
        self.names.push(start..self.text.len() as u32);
    }

    pub fn append(&mut self, other: &Text) {
        let shift = self.text.len() as u32;
        self.text.push_str(&other.text);
        self.names.extend(other.names.iter().map(|name| name.start + shift..name.end + shift));
    }

    /// Lets `write!(text, …)` be used without a result to discard.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        fmt::Write::write_fmt(&mut self.text, arguments).expect("writing to a String can't fail");
    }

    /// `None` unless the names' byte ranges are in order and within the text.
    pub fn with_names(text: String, names: Vec<Range<u32>>) -> Option<Self> {
        let mut bounds = names.iter().flat_map(|name| [name.start as usize, name.end as usize]);
        (bounds.clone().is_sorted() && bounds.all(|bound| text.is_char_boundary(bound))).then_some(Text { text, names })
    }

    pub fn names(&self) -> &[Range<u32>] {
        &self.names
    }

    /// The same text with each marked name replaced.
    pub fn map_names(&self, replace: impl FnMut(&str) -> String) -> Text {
        self.map_parts(str::to_owned, replace)
    }

    /// The same text with what lies between the names replaced, and the names too.
    pub fn map_parts(&self, plain: impl Fn(&str) -> String, mut name: impl FnMut(&str) -> String) -> Text {
        let (mut result, mut done) = (Text::default(), 0);
        for range in &self.names {
            let (start, end) = (range.start as usize, range.end as usize);
            result.push(&plain(&self.text[done..start]));
            result.push_name(&name(&self.text[start..end]));
            done = end;
        }
        result.push(&plain(&self.text[done..]));
        result
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Text { text: text.to_owned(), names: Vec::new() }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
