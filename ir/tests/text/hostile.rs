//! Damaged and extreme texts, each of which must get a quick answer and no panic.

use misfold_ir::{Cfg, Dialect, Dominators, Type, limits, print, read_tolerantly};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{files, read};

/// Valid texts with a word or a line dropped, swapped for another, or cut short.
pub fn mutants(seed: u64, skipped: &str) -> impl Iterator<Item = String> {
    let texts = files("same").into_iter().filter(|(path, _)| !path.ends_with(skipped));
    let texts: Vec<_> = texts.map(|(_, text)| text).collect();
    let mut rng = Pcg64::seed_from_u64(seed);
    std::iter::repeat_with(move || {
        let (text, donor) = (texts.choose(&mut rng).unwrap(), texts.choose(&mut rng).unwrap());
        let separators: &[char] =
            if rng.random_bool(0.2) { &['\n'] } else { &[' ', ',', '(', ')', '\n'] };
        let mut pieces: Vec<_> = text.split_inclusive(separators).map(str::to_owned).collect();
        let donor = if rng.random() { text } else { donor };
        let others: Vec<_> = donor.split(separators).collect();
        let index = rng.random_range(0..pieces.len());
        let old = pieces[index].trim_end_matches(separators).to_owned();
        let alike: Vec<_> = others.iter().filter(|other| other.get(..1) == old.get(..1)).collect();
        let other = *others.choose(&mut rng).unwrap();
        match rng.random_range(0..10) {
            0 => pieces.truncate(index),
            1 => drop(pieces.remove(index)),
            2 | 3 => pieces.insert(index, format!("{other}{}", separators[0])),
            4 => pieces[index].replace_range(..old.len(), other),
            _ => pieces[index]
                .replace_range(..old.len(), alike.choose(&mut rng).map_or(other, |it| it)),
        }
        pieces.concat()
    })
}

#[test]
fn a_damaged_text_is_refused_or_survives_the_round_trip() {
    let mut accepted = 0;
    for text in mutants(1, "none").take(20_000) {
        let tolerated = read_tolerantly(text.as_bytes());
        let Ok(module) = read(&text) else { continue };
        assert_eq!(tolerated.unwrap().first_unread(), None);
        accepted += 1;
        let printed = module.to_string();
        let mut again = read(&printed).unwrap_or_else(|error| panic!("{error}\n{text}\n{printed}"));
        again.dialect = module.dialect;
        assert_eq!(again.to_string(), printed);
        if let Ok(old) = print(&module, Dialect::OLDEST) {
            read(&old).unwrap_or_else(|error| panic!("{error}\n{old}"));
        }
    }
    assert!(accepted > 1_000, "only {accepted} mutants were valid");
}

fn nest(open: &str, core: &str, close: &str, depth: u32) -> String {
    [open.repeat(depth as usize), core.into(), close.repeat(depth as usize)].concat()
}

/// Structs `%t0` to `%tN`, each of which holds the next twice.
fn doubling(levels: u32, order: impl Fn(u32) -> u32) -> String {
    let level = |index| format!("%t{index} = type {{ %t{0}, %t{0} }}\n", index + 1);
    format!("%t{levels} = type {{ i8 }}\n") + &(0..levels).map(order).map(level).collect::<String>()
}

#[test]
fn each_limit_is_named() {
    let (deep, lanes) = (100_000, limits::VECTOR_LANES);
    let texts = [
        format!("@g = external global {}", nest("[1 x ", "i8", "]", deep)),
        format!("@g = external global {}", nest("void (", "", ")*", deep)),
        format!("@g = global i8 {}", nest("add (i8 1, i8 ", "1", ")", deep)),
        format!("!0 = {}", nest("!{", "", "}", deep)),
        doubling(1_000, |index| index),
        doubling(1_000, |index| 999 - index),
        (0..deep).map(|index| format!("%a{index} = type %a{}\n", index + 1)).collect(),
        doubling(40, |index| index) + "@g = global %t0 zeroinitializer",
        format!("@g = global i{} 0", limits::INTEGER_BITS + 1),
        format!("@g = global <{} x i8> zeroinitializer", lanes + 1),
        (0..200)
            .map(|index| format!("@{index} = global <{lanes} x i65536> splat (i65536 -1)\n"))
            .collect(),
    ];
    for text in texts {
        let error = read(&text).map(drop).unwrap_err();
        assert!(error.contains("the limit of"), "{error}");
    }
}

#[test]
fn the_deepest_text_fits_a_small_stack() {
    let depth = limits::NESTING - 2;
    let text = format!("@g = global i8 {}\n", nest("add (i8 1, i8 ", "1", ")", depth));
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    let round_trip = move || assert_eq!(read(&text).unwrap().to_string(), text);
    thread.spawn(round_trip).unwrap().join().unwrap();
}

#[test]
fn a_type_that_doubles_at_each_level_is_measured_at_once() {
    let text =
        doubling(50, |index| index) + "@end = global ptr getelementptr (%t0, ptr null, i32 1)";
    let module = read(text).unwrap();
    let end = module[module.globals()[0]].variable().unwrap().initializer.clone();
    let Some(misfold_ir::Constant::Expr(gep)) = end else { panic!("not an expression") };
    let misfold_ir::Op::Gep { element: ty @ Type::Struct(_), .. } = gep.op else {
        panic!("not a struct")
    };
    assert_eq!(module.layout.alloc_size(ty), 1 << 50);
}

#[test]
fn a_long_chain_with_one_exit_has_the_entry_as_its_dominator() {
    let blocks = 0..20_000;
    let link = |n| format!("b{n}:\n br i1 %c, label %b{}, label %end\n", n + 1);
    let chain: String = blocks.clone().map(link).collect();
    let entries: String = blocks.map(|n| format!("[ 0, %b{n} ], ")).collect();
    let tail = format!("b20000:\n br label %end\nend:\n phi i8 {entries}[ 1, %b20000 ]\n ret void");
    let module = read(format!("define void @f(i1 %c) {{\n{chain}{tail}\n}}")).unwrap();
    let (_, body) = module.definitions().next().unwrap();
    let dominators = Dominators::new(&Cfg::new(body));
    assert_eq!(dominators.immediate(*body.order.last().unwrap()), Some(body.entry()));
}
