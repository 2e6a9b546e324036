//! The inline tree, as `InlineTree::print_value_on` prints it.

use super::Page;
use crate::model::InlineSite;

pub fn tree(page: &mut Page, sites: &[InlineSite]) {
    for site in sites {
        let indent = "  ".repeat(site.depth as usize);
        page.line(format_args!("{indent}   @ {}{}", site.caller_bci, site.method.short_name()));
    }
}
