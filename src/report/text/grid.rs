//! Fits columns into the width: long words wrap, and what still does not fit follows in blocks.

use unicode_width::UnicodeWidthStr;

use super::page::{INNER, Page, Style, clip, padding, widest, wrap};
use crate::report::figure::{FigureColumn, FigureColumnKind, FigureTable};

const GAP: usize = 2;
/// A cell longer than this loses its middle.
const LONGEST: usize = 240;
/// Words are not wrapped narrower than this to save a block.
const NARROWEST: usize = 16;
/// The most width for the labels, which every block repeats.
const WIDEST_LABELS: usize = 46;

/// A column of drawings that takes whatever width is left, within its limits.
pub(super) struct DrawnColumn<'a> {
    pub(super) least: usize,
    pub(super) most: usize,
    /// Whether the columns beside it say all that it shows.
    pub(super) is_optional: bool,
    /// Given the width.
    pub(super) heading: &'a dyn Fn(usize) -> String,
    /// Given the row and the width, which it must fill.
    pub(super) row: &'a dyn Fn(&Page, usize, usize) -> String,
}

struct ColumnSlot<'a> {
    content: SlotContent<'a>,
    width: usize,
}

enum SlotContent<'a> {
    /// The heading, then the cells.
    Text(Vec<String>, FigureColumnKind),
    Drawn(&'a DrawnColumn<'a>),
}

impl ColumnSlot<'_> {
    fn of(field: &FigureColumn) -> Self {
        let texts = [&field.heading].into_iter().chain(&field.cells);
        let texts: Vec<String> = texts.map(|text| clip(text, LONGEST)).collect();
        Self { width: widest(&texts).max(1), content: SlotContent::Text(texts, field.kind) }
    }

    /// Line 0 is the heading.
    fn lines(&self, page: &Page, line: usize) -> Vec<String> {
        let (text, kind) = match &self.content {
            SlotContent::Text(texts, kind) => (&texts[line], *kind),
            SlotContent::Drawn(drawing) if line == 0 => {
                let heading = (drawing.heading)(self.width);
                return vec![page.paint(&heading, Style::Faint) + &padding(&heading, self.width)];
            }
            SlotContent::Drawn(drawing) => return vec![(drawing.row)(page, line - 1, self.width)],
        };
        let style = match kind {
            _ if line == 0 => Style::Faint,
            FigureColumnKind::Verdicts if text == "pass" => Style::Good,
            FigureColumnKind::Verdicts => Style::Bad,
            _ => Style::Plain,
        };
        let parts =
            if text.width() <= self.width { vec![text.clone()] } else { wrap(text, self.width) };
        let align = |part: &String| match kind {
            FigureColumnKind::Numbers => padding(part, self.width) + &page.paint(part, style),
            _ => page.paint(part, style) + &padding(part, self.width),
        };
        parts.iter().map(align).collect()
    }

    /// Numbers are never broken, short of absurd lengths, but their heading may be.
    fn narrowest(&self) -> usize {
        let floor = match &self.content {
            SlotContent::Text(texts, FigureColumnKind::Numbers) => {
                widest(&texts[1..]).clamp(NARROWEST, 30)
            }
            SlotContent::Text(..) => NARROWEST,
            SlotContent::Drawn(drawing) => drawing.least,
        };
        floor.min(self.width)
    }
}

pub(super) fn plain(page: &mut Page, grid: &FigureTable) {
    draw(page, &grid.labels, None, &grid.values);
}

pub(super) fn draw(
    page: &mut Page,
    labels: &[FigureColumn],
    drawing: Option<&DrawnColumn>,
    values: &[FigureColumn],
) {
    let height = labels.iter().chain(values).next().map_or(0, |field| field.cells.len());
    let mut slots: Vec<ColumnSlot> = labels.iter().map(ColumnSlot::of).collect();
    slots.extend(
        drawing.map(|drawing| ColumnSlot {
            content: SlotContent::Drawn(drawing),
            width: drawing.least,
        }),
    );
    slots.extend(values.iter().map(ColumnSlot::of));

    if span(slots.iter().map(ColumnSlot::narrowest)) <= INNER {
        squeeze(&mut slots, INNER);
        let spare = INNER - span(slots.iter().map(|slot| slot.width));
        if let Some(drawing) = drawing {
            slots[labels.len()].width = (drawing.least + spare).min(drawing.most);
        }
        return block(page, &slots.iter().collect::<Vec<_>>(), height);
    }

    // One table without its bars reads better than two halves.
    let texts = slots.iter().filter(|slot| matches!(slot.content, SlotContent::Text(..)));
    if drawing.is_some_and(|it| it.is_optional) && span(texts.map(ColumnSlot::narrowest)) <= INNER {
        return draw(page, labels, None, values);
    }

    let fit =
        |&count: &usize| span(slots[..count].iter().map(ColumnSlot::narrowest)) <= WIDEST_LABELS;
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
fn squeeze(slots: &mut [ColumnSlot], room: usize) {
    let floors: Vec<usize> = slots.iter().map(ColumnSlot::narrowest).collect();
    for _ in room..span(slots.iter().map(|slot| slot.width)) {
        let loose = slots.iter_mut().zip(&floors).filter(|(slot, floor)| slot.width > **floor);
        if let Some((slot, _)) = loose.max_by_key(|(slot, _)| slot.width) {
            slot.width -= 1;
        }
    }
}

fn block(page: &mut Page, slots: &[&ColumnSlot], height: usize) {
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
