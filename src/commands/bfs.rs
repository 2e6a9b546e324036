use super::{Command, Context};
use crate::analysis::categories::Categories;
use crate::analysis::search::Search;
use crate::error::{Error, Result};
use crate::render::bfs::{self, Columns};
use crate::render::json::SearchView;
use crate::session::Reference;

const DEFAULT_OPTIONS: &str = "cdmox@B";
const DEFAULT_DEPTH: u32 = 2;
const LETTERS: [(char, Categories); 5] = [
    ('c', Categories::CONTROL),
    ('d', Categories::DATA),
    ('m', Categories::MEMORY),
    ('o', Categories::OTHER),
    ('x', Categories::MIXED),
];
const LEGEND: [&str; 6] = [
    "+ -        follow inputs (the default), outputs, or both",
    "c d m o x  pass through control, data, memory, other and mixed nodes (all, if none is named)",
    "C D M O X  list such nodes at the boundary, without passing through them",
    "A S        all paths to the target, not just a shortest one; sort by index",
    "B @        after matching, show each node's block, and the old node that it came from",
    "$ #        print the node lines alone; colour them by category on a terminal",
];

/// Search the graph breadth first, as dump_bfs does
#[derive(clap::Args)]
pub struct Bfs {
    /// Where to start: an index, an address or an expression
    #[arg(value_name = "NODE")]
    start: String,
    /// HotSpot's order of arguments: the same as --depth
    #[arg(value_name = "DEPTH", conflicts_with = "depth")]
    hotspot_depth: Option<u32>,
    /// The same as --to, but 0 or nullptr means none (Root is N0)
    #[arg(value_name = "TO", conflicts_with = "to")]
    hotspot_to: Option<String>,
    /// The same as --options, but 0 or nullptr means the default
    #[arg(value_name = "OPTIONS", conflicts_with = "options", allow_hyphen_values = true)]
    hotspot_options: Option<String>,
    /// How many edges away to look (default: 2, or with --to any number)
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// List only a shortest path to this node
    #[arg(long, value_name = "NODE")]
    to: Option<String>,
    /// dump_bfs's letters (default: cdmox@B); `--options h` explains them
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    options: Option<String>,
}

impl Command for Bfs {
    const NAME: &'static str = "bfs";
    const EXAMPLE: &'static str = "591 10 0 -dCDMOX";
    type Json = SearchView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let is_given = |text: &String| !["0", "nullptr", "NULL", "null", "0x0"].contains(&text.as_str());
        let options = self.options.or(self.hotspot_options.filter(is_given));
        let options = options.as_deref().unwrap_or(DEFAULT_OPTIONS);
        if options.contains(['h', 'H']) {
            return context.answer(|page| LEGEND.iter().for_each(|line| page.line(line)), SearchView::default);
        }
        let (mut search, columns) = parse(options)?;
        let ends = [self.start].into_iter().chain(self.to.or(self.hotspot_to.filter(is_given)));
        let references = ends.map(|text| context.reference(&text)).collect::<Result<Vec<_>>>()?;
        let focus = context.focus_on(&references)?;
        let (graph, ends) = (focus.graph(), Reference::nodes(&references, focus.graph())?);
        search.target = ends.get(1).copied();
        search.depth = self.depth.or(self.hotspot_depth).unwrap_or(search.target.map_or(DEFAULT_DEPTH, |_| u32::MAX));
        let mut outcome = search.run(graph.node(ends[0]));
        if options.contains('S') {
            outcome.nodes.sort_by_key(|reached| graph.node(reached.id).idx);
        }
        context.answer_about(
            &focus,
            |page| bfs::table(page, focus.compilation(), &search, columns, &outcome),
            || SearchView::new(&focus.shared(), &search, &outcome),
        )
    }
}

fn parse(options: &str) -> Result<(Search, Columns)> {
    let is_category = |letter: char| LETTERS.iter().any(|&(known, _)| known.eq_ignore_ascii_case(&letter));
    if let Some(unknown) = options.chars().find(|&letter| !is_category(letter) && !"+-ASB@$#".contains(letter)) {
        let error = Error::usage(format!("`{unknown}` is not an option of bfs"));
        return Err(match unknown {
            '!' => error.hint("`graph --format igv` writes a file for IGV."),
            _ => error.hints(LEGEND),
        });
    }
    let has = |letter| options.contains(letter);
    let named = |case: fn(&char) -> char| {
        LETTERS.iter().filter(|(letter, _)| has(case(letter))).fold(Categories::default(), |all, each| all.with(each.1))
    };
    let search = Search {
        inputs: has('+') || !has('-'),
        outputs: has('-'),
        visit: Some(named(char::to_ascii_lowercase)).filter(|visit| !visit.is_empty()).unwrap_or(Categories::ALL),
        boundary: named(char::to_ascii_uppercase),
        all_paths: has('A'),
        ..Search::default()
    };
    Ok((search, Columns { blocks: has('B'), old: has('@'), lines_only: has('$'), colour: has('#') }))
}
