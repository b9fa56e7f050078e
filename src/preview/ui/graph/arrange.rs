//! Lays cards out by themselves: in columns, each before those that use it and level with them.

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};

const GAP: Vec2 = vec2(46.0, 14.0);

/// For each card, the longest chain of wires from it to an end. Maps have the last column to themselves.
fn columns(users: &[Vec<usize>], links: &[[usize; 2]], is_map: &[bool]) -> Vec<usize> {
    let mut sources = vec![Vec::new(); users.len()];
    links.iter().for_each(|&[from, to]| sources[to].push(from));
    let mut column: Vec<_> = is_map.iter().map(|&is_map| usize::from(!is_map)).collect();
    let mut waiting: Vec<_> = users.iter().map(Vec::len).collect();
    let mut ready: Vec<_> = (0..users.len()).filter(|&n| waiting[n] == 0).collect();
    // The cards of a loop never become ready, and stay where they have got to.
    while let Some(n) = ready.pop() {
        for &source in &sources[n] {
            (column[source], waiting[source]) = (column[source].max(column[n] + 1), waiting[source] - 1);
            ready.extend((waiting[source] == 0).then_some(source));
        }
    }
    column
}

fn mean(numbers: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), number| (sum + number, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn in_columns(sizes: &[Vec2], links: &[[usize; 2]], is_map: &[bool]) -> Vec<Pos2> {
    let mut users = vec![Vec::new(); sizes.len()];
    links.iter().for_each(|&[from, to]| users[from].push(to));
    let (column, mut corners) = (columns(&users, links, is_map), vec![Pos2::ZERO; sizes.len()]);
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&n| column[n]);
    for cards in order.chunk_by(|&a, &b| column[a] == column[b]) {
        let level =
            |&n: &usize| (n, mean(users[n].iter().map(|&user| corners[user].y + sizes[user].y / 2.0)).unwrap_or(0.0));
        let mut cards: Vec<_> = cards.iter().map(level).collect();
        cards.sort_by(|a, b| a.1.total_cmp(&b.1));
        // They are stacked downward, and the stack is then lifted by as much as they were pushed on average.
        let (mut bottom, mut pushed) = (f32::MIN, 0.0);
        for &(n, level) in &cards {
            corners[n] = pos2(-(sizes[n].x + GAP.x) * column[n] as f32, bottom.max(level - sizes[n].y / 2.0));
            (bottom, pushed) = (corners[n].y + sizes[n].y + GAP.y, pushed + corners[n].y + sizes[n].y / 2.0 - level);
        }
        cards.iter().for_each(|&(n, _)| corners[n].y -= pushed / cards.len() as f32);
    }
    corners
}

/// Each card's top left corner. A link is from a card to one that uses it. `known` has the places that some have already, and
/// whether the user chose that; the others give way to those.
pub fn corners(sizes: &[Vec2], links: &[[usize; 2]], is_map: &[bool], known: &[Option<(Pos2, bool)>]) -> Vec<Pos2> {
    let mut corners = in_columns(sizes, links, is_map);
    let is_first =
        known.iter().flatten().all(|(_, is_chosen)| *is_chosen) && known.iter().flatten().count() * 2 < known.len();
    let beside = |n: usize| {
        let step = vec2(sizes[n].x + GAP.x, 0.0);
        let users = links.iter().filter(|link| link[0] == n).filter_map(|link| Some(known[link[1]]?.0 - step));
        let sources = links.iter().filter(|link| link[1] == n).filter_map(|link| Some(known[link[0]]?.0 + step));
        sources.max_by(|a, b| a.x.total_cmp(&b.x)).or(users.min_by(|a, b| a.x.total_cmp(&b.x))).filter(|_| !is_first)
    };
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&n| known[n].map_or(2, |(_, is_chosen)| u8::from(!is_chosen)));
    let mut taken = Vec::<Rect>::new();
    for n in order {
        let mut rect =
            Rect::from_min_size(known[n].map(|(at, _)| at).or_else(|| beside(n)).unwrap_or(corners[n]), sizes[n]);
        while !matches!(known[n], Some((_, true)))
            && let Some(other) = taken.iter().find(|other| other.expand(4.0).intersects(rect))
        {
            rect = rect.translate(vec2(0.0, other.bottom() + GAP.y - rect.top()));
        }
        taken.push(rect);
        corners[n] = rect.min.round();
    }
    corners
}
