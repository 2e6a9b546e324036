//! The ways in which HotSpot spells a method's name.

use super::{Method, Text};

impl Method {
    /// ` java.lang.String::hashCode`, with its blank, as `print_short_name` has it.
    pub fn short_name(&self) -> Text {
        self.spell(" ", &self.external_holder())
    }

    /// ` String::hashCode`, as in a JVM state.
    pub fn brief_name(&self) -> Text {
        self.spell(" ", self.external_holder().rsplit(['.', '/']).next().unwrap_or_default())
    }

    /// `java/lang/String::hashCode`, for a method that the VM hasn't resolved.
    pub fn unloaded_name(&self) -> Text {
        Method { signature: None, ..self.clone() }.spell("", &escape_symbol(&self.holder))
    }

    fn spell(&self, lead: &str, holder: &str) -> Text {
        let mut text = Text::from(lead);
        text.push_name(holder);
        text.push("::");
        text.push_name(&escape_symbol(&self.name));
        if let Some(signature) = self.signature.as_ref().filter(|_| self.is_signature_polymorphic()) {
            text.push(&erased(signature));
        }
        text
    }

    /// As `Class.getName` has it. A hidden class's name ends in `+0x…` inside the VM, and in `/0x…` outside.
    pub(super) fn external_holder(&self) -> String {
        let dotted = self.holder.replace('/', ".");
        match dotted.rsplit_once("+0x") {
            Some((name, address)) => format!("{name}/0x{address}"),
            None => dotted,
        }
    }

    fn is_signature_polymorphic(&self) -> bool {
        self.holder == "java/lang/invoke/MethodHandle"
            && (matches!(self.name.as_str(), "invoke" | "invokeExact" | "invokeBasic")
                || self.name.starts_with("linkTo"))
    }
}

/// A name as the VM prints its symbols: in ASCII, with Java's escapes.
pub fn escape_symbol(name: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(ascii @ b' '..=b'~') => char::from(ascii).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    name.encode_utf16().map(unit).collect()
}

/// `(L[II)V`: without the names of classes, and with an array of arrays as an array of references.
fn erased(signature: &str) -> String {
    let (mut erased, mut letters, mut dimensions) = (String::new(), signature.chars(), 0);
    while let Some(letter) = letters.next() {
        if letter == '[' {
            dimensions += 1;
            continue;
        }
        if letter == 'L' {
            letters.find(|&letter| letter == ';');
        }
        match std::mem::take(&mut dimensions) {
            0 => erased.push(letter),
            1 => erased.extend(['[', letter]),
            _ => erased.push_str("[L"),
        }
    }
    erased
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_erased_signature_names_no_class() {
        assert_eq!(erased("(Ljava/lang/Long;[I[[J[Lacme/Pay;D)V"), "(L[I[L[LD)V");
    }
}
