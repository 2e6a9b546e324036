//! Lines for a terminal. Every line passes through here, so text from the target can't act on one.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

const CONTEXT: Style = AnsiColor::Cyan.on_default();
const FAULT: Style = AnsiColor::Red.on_default().bold();

#[derive(Default)]
pub struct Page {
    text: String,
    colour: bool,
}

impl Page {
    pub fn new(colour: bool) -> Self {
        Page { text: String::new(), colour }
    }

    pub fn has_colour(&self) -> bool {
        self.colour
    }

    pub fn bytes_written(&self) -> usize {
        self.text.len()
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
    }

    pub fn line(&mut self, line: impl Display) {
        self.push(line, Style::new());
    }

    /// A line that `write` appends to the text.
    pub fn line_by(&mut self, write: impl FnOnce(&mut String)) {
        self.append(write);
        self.text.push('\n');
    }

    pub fn tinted(&mut self, line: impl Display, colour: AnsiColor) {
        self.push(line, colour.on_default());
    }

    /// Our own remark, beside HotSpot's text.
    pub fn context(&mut self, line: impl Display) {
        self.push(format_args!("# {line}"), CONTEXT);
    }

    /// Something that is broken.
    pub fn fault(&mut self, line: impl Display) {
        self.push(format_args!("*** {line}"), FAULT);
    }

    /// Rows with their columns aligned.
    pub fn table<const COLUMNS: usize>(&mut self, rows: &[[String; COLUMNS]]) {
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: [usize; COLUMNS] = std::array::from_fn(width);
        for row in rows {
            let cells: Vec<_> = row
                .iter()
                .zip(widths)
                .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.chars().count())))
                .collect();
            self.line(cells.join("  ").trim_end());
        }
    }

    /// A whole document in a format that has done its own escaping.
    pub fn document(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn push(&mut self, line: impl Display, style: Style) {
        let styled = self.colour && !style.is_plain();
        if styled {
            let _ = write!(self.text, "{style}");
        }
        self.append(|text| _ = write!(text, "{line}"));
        if styled {
            let _ = write!(self.text, "{style:#}");
        }
        self.text.push('\n');
    }

    fn append(&mut self, write: impl FnOnce(&mut String)) {
        crate::interrupt::poll();
        let start = self.text.len();
        write(&mut self.text);
        if let Cow::Owned(escaped) = printable(&self.text[start..]) {
            self.text.replace_range(start.., &escaped);
        }
    }

    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }
}

/// Control characters, line separators and those that reorder text.
fn acts_on_terminal(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with whatever would act on a terminal written as Java would escape it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_plain_ascii =
        text.bytes().fold(true, |plain, byte| plain & ((b' '..=b'~').contains(&byte) | (byte == b'\t')));
    if is_plain_ascii || !text.chars().any(acts_on_terminal) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if acts_on_terminal(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_can_neither_start_a_line_nor_drive_the_terminal() {
        let mut page = Page::new(false);
        page.context("Größe::a\n*** b\x1b[2J\u{202e}");
        assert_eq!(page.take(), "# Größe::a\\u000a*** b\\u001b[2J\\u202e\n");
    }
}
