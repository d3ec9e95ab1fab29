//! Fits columns into the width: long words wrap, and what still does not fit follows in blocks.

use unicode_width::UnicodeWidthStr;

use super::page::{INNER, Page, Style, clip, padding, widest, wrap};
use crate::report::figure::{Field, FieldKind, Grid};

const GAP: usize = 2;
/// A cell longer than this loses its middle.
const LONGEST: usize = 240;
/// Words are not wrapped narrower than this to save a block.
const NARROWEST: usize = 16;
/// Of the labels that every block repeats.
const WIDEST_LABELS: usize = 46;

/// A column of drawings that takes whatever width is left, within its limits.
pub(super) struct Drawing<'a> {
    pub(super) least: usize,
    pub(super) most: usize,
    /// Whether the columns beside it say all that it shows.
    pub(super) is_optional: bool,
    /// Given the width.
    pub(super) heading: &'a dyn Fn(usize) -> String,
    /// Given the row and the width, which it must fill.
    pub(super) row: &'a dyn Fn(&Page, usize, usize) -> String,
}

struct Slot<'a> {
    content: Content<'a>,
    width: usize,
}

enum Content<'a> {
    /// The heading, then the cells.
    Text(Vec<String>, FieldKind),
    Drawn(&'a Drawing<'a>),
}

impl Slot<'_> {
    fn of(field: &Field) -> Self {
        let texts = [&field.heading].into_iter().chain(&field.cells);
        let texts: Vec<String> = texts.map(|text| clip(text, LONGEST)).collect();
        Self { width: widest(&texts).max(1), content: Content::Text(texts, field.kind) }
    }

    /// Line 0 is the heading.
    fn lines(&self, page: &Page, line: usize) -> Vec<String> {
        let (text, kind) = match &self.content {
            Content::Text(texts, kind) => (&texts[line], *kind),
            Content::Drawn(drawing) if line == 0 => {
                let heading = (drawing.heading)(self.width);
                return vec![page.paint(&heading, Style::Faint) + &padding(&heading, self.width)];
            }
            Content::Drawn(drawing) => return vec![(drawing.row)(page, line - 1, self.width)],
        };
        let style = match kind {
            _ if line == 0 => Style::Faint,
            FieldKind::Verdicts if text == "pass" => Style::Good,
            FieldKind::Verdicts => Style::Bad,
            _ => Style::Plain,
        };
        let parts =
            if text.width() <= self.width { vec![text.clone()] } else { wrap(text, self.width) };
        let align = |part: &String| match kind {
            FieldKind::Numbers => padding(part, self.width) + &page.paint(part, style),
            _ => page.paint(part, style) + &padding(part, self.width),
        };
        parts.iter().map(align).collect()
    }

    /// Numbers are never broken, short of absurd lengths, but their heading may be.
    fn narrowest(&self) -> usize {
        let floor = match &self.content {
            Content::Text(texts, FieldKind::Numbers) => widest(&texts[1..]).clamp(NARROWEST, 30),
            Content::Text(..) => NARROWEST,
            Content::Drawn(drawing) => drawing.least,
        };
        floor.min(self.width)
    }
}

pub(super) fn plain(page: &mut Page, grid: &Grid) {
    draw(page, &grid.labels, None, &grid.values);
}

pub(super) fn draw(page: &mut Page, labels: &[Field], drawing: Option<&Drawing>, values: &[Field]) {
    let height = labels.iter().chain(values).next().map_or(0, |field| field.cells.len());
    let mut slots: Vec<Slot> = labels.iter().map(Slot::of).collect();
    slots.extend(
        drawing.map(|drawing| Slot { content: Content::Drawn(drawing), width: drawing.least }),
    );
    slots.extend(values.iter().map(Slot::of));

    if span(slots.iter().map(Slot::narrowest)) <= INNER {
        squeeze(&mut slots, INNER);
        let spare = INNER - span(slots.iter().map(|slot| slot.width));
        if let Some(drawing) = drawing {
            slots[labels.len()].width = (drawing.least + spare).min(drawing.most);
        }
        return block(page, &slots.iter().collect::<Vec<_>>(), height);
    }

    // One table without its bars reads better than two halves.
    let texts = slots.iter().filter(|slot| matches!(slot.content, Content::Text(..)));
    if drawing.is_some_and(|it| it.is_optional) && span(texts.map(Slot::narrowest)) <= INNER {
        return draw(page, labels, None, values);
    }

    let fit = |&count: &usize| span(slots[..count].iter().map(Slot::narrowest)) <= WIDEST_LABELS;
    let repeated = (0..=labels.len()).rev().find(fit).unwrap_or(0);
    let (keys, others) = slots.split_at_mut(repeated);
    squeeze(keys, WIDEST_LABELS);
    let room = INNER - keys.iter().map(|slot| slot.width + GAP).sum::<usize>();
    others.iter_mut().for_each(|slot| slot.width = slot.width.min(room));
    let mut others = &others[..];
    while !others.is_empty() {
        let fit = |&count: &usize| span(others[..count].iter().map(|slot| slot.width)) <= room;
        let (now, later) = others.split_at((1..=others.len()).take_while(fit).count());
        block(page, &keys.iter().chain(now).collect::<Vec<_>>(), height);
        others = later;
        if !others.is_empty() {
            page.gap();
        }
    }
}

fn span(widths: impl Iterator<Item = usize>) -> usize {
    widths.map(|width| width + GAP).sum::<usize>().saturating_sub(GAP)
}

/// Narrows the widest columns first.
fn squeeze(slots: &mut [Slot], room: usize) {
    let floors: Vec<usize> = slots.iter().map(Slot::narrowest).collect();
    for _ in room..span(slots.iter().map(|slot| slot.width)) {
        let loose = slots.iter_mut().zip(&floors).filter(|(slot, floor)| slot.width > **floor);
        if let Some((slot, _)) = loose.max_by_key(|(slot, _)| slot.width) {
            slot.width -= 1;
        }
    }
}

fn block(page: &mut Page, slots: &[&Slot], height: usize) {
    for line in 0..=height {
        let cells: Vec<Vec<String>> = slots.iter().map(|slot| slot.lines(page, line)).collect();
        for part in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let parts = cells.iter().zip(slots).map(|(lines, slot)| {
                lines.get(part).cloned().unwrap_or_else(|| " ".repeat(slot.width))
            });
            page.line(&parts.collect::<Vec<_>>().join(&" ".repeat(GAP)));
        }
    }
}
