//! Every operation of the interpreter against LLVM's constant folder, on seeded random operands.
//!
//! The folder ignores flags, so where one applies it is given the rule for poison spelt out.

use misfold_driver::{Outcome, Spec};
use misfold_ir::{Constant, FloatKind, FloatPredicate, Int, IntPredicate, Module, Printer};
use misfold_oracle::{End, RunOptions};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

const WIDTHS: [u32; 10] = [1, 3, 8, 16, 32, 33, 64, 65, 128, 256];
const FLOATS: [FloatKind; 6] = [
    FloatKind::Half,
    FloatKind::BFloat,
    FloatKind::Float,
    FloatKind::Double,
    FloatKind::X86Fp80,
    FloatKind::Fp128,
];
const DRAWS: usize = 12;

/// An instruction over `A`, `B` and `C` of type `T`, its result's type, and what makes it poison.
/// `W` is an integer type over twice as wide as `T`.
struct Operation {
    text: String,
    result: String,
    poison: String,
}

fn plain(text: impl Into<String>, result: &str) -> Operation {
    Operation {
        text: text.into(),
        result: result.into(),
        poison: "%bad = or i1 false, false".into(),
    }
}

fn flagged(text: impl Into<String>, result: &str, poison: impl Into<String>) -> Operation {
    Operation { poison: poison.into(), ..plain(text, result) }
}

fn call(name: &str, arguments: &str, result: &str) -> Operation {
    plain(format!("call {result} @llvm.{name}({arguments})"), result)
}

fn integer_operations(width: u32) -> Vec<Operation> {
    let binary = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split(' ');
    let mut all: Vec<_> = binary.map(|op| plain(format!("{op} T A, B"), "T")).collect();
    for (flag, extend) in [("nuw", "zext"), ("nsw", "sext")] {
        for op in ["add", "sub", "mul", "shl"] {
            let rule = format!(
                "%a = {extend} T A to W\n%b = {extend} T B to W\n%exact = {op} W %a, %b\n%wide = {extend} T %r to W\n%bad = icmp ne W %exact, %wide"
            );
            all.push(flagged(format!("{op} {flag} T A, B"), "T", rule));
        }
        let rule = format!("%back = {extend} i2 %r to T\n%bad = icmp ne T %back, A");
        all.extend((width > 2).then(|| flagged(format!("trunc {flag} T A to i2"), "i2", rule)));
        all.push(plain(format!("{extend} T A to W"), "W"));
    }
    for (op, undo) in [("udiv", "mul"), ("sdiv", "mul"), ("lshr", "shl"), ("ashr", "shl")] {
        all.push(flagged(
            format!("{op} exact T A, B"),
            "T",
            format!("%back = {undo} T %r, B\n%bad = icmp ne T %back, A"),
        ));
    }
    // Either signed division of two `i1` is undefined, and LLVM folds it to a value all the same.
    all.retain(|operation| {
        width > 1 || !operation.text.starts_with("sdiv") && !operation.text.starts_with("srem")
    });
    all.push(flagged("or disjoint T A, B", "T", "%both = and T A, B\n%bad = icmp ne T %both, 0"));
    all.push(flagged("zext nneg T A to W", "W", "%bad = icmp slt T A, 0"));
    all.push(flagged(
        "icmp samesign ult T A, B",
        "i1",
        "%signs = xor T A, B\n%bad = icmp slt T %signs, 0",
    ));
    all.extend(
        <IntPredicate as strum::VariantArray>::VARIANTS
            .iter()
            .map(|how| plain(format!("icmp {how} T A, B"), "i1")),
    );
    let pairs = "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat".split(' ');
    all.extend(pairs.map(|name| call(name, "T A, T B", "T")));
    all.extend(
        "sadd uadd ssub usub smul umul"
            .split(' ')
            .map(|name| call(&format!("{name}.with.overflow"), "T A, T B", "{ T, i1 }")),
    );
    all.extend(["scmp", "ucmp"].map(|name| call(name, "T A, T B", "i8")));
    all.extend(["fshl", "fshr"].map(|name| call(name, "T A, T B, T C", "T")));
    all.extend(
        ["ctpop", "bitreverse", "bswap"]
            .iter()
            .take(if width.is_multiple_of(16) { 3 } else { 2 })
            .map(|name| call(name, "T A", "T")),
    );
    for name in ["abs", "ctlz", "cttz"] {
        all.extend(["true", "false"].map(|flag| call(name, &format!("T A, i1 {flag}"), "T")));
    }
    let reductions = "add mul and or xor smax smin umax umin".split(' ');
    all.extend(
        reductions
            .map(|name| call(&format!("vector.reduce.{name}"), "<3 x T> <T A, T B, T C>", "T")),
    );
    all.push(plain("extractelement <3 x T> <T A, T B, T poison>, T C", "T"));
    all.push(plain("insertelement <2 x T> <T A, T A>, T B, T C", "<2 x T>"));
    all.push(plain(
        "shufflevector <2 x T> <T A, T B>, <2 x T> <T C, T A>, <3 x i32> <i32 2, i32 3, i32 1>",
        "<3 x T>",
    ));
    all.push(plain(
        format!("bitcast <2 x T> <T A, T B> to i{}", 2 * width),
        &format!("i{}", 2 * width),
    ));
    for kind in FLOATS.iter().filter(|_| width <= 128) {
        all.extend(
            ["uitofp", "sitofp"].map(|op| plain(format!("{op} T A to {kind}"), &kind.to_string())),
        );
    }
    all
}

fn float_operations(kind: FloatKind) -> Vec<Operation> {
    let mut all: Vec<_> = "fadd fsub fmul fdiv frem"
        .split(' ')
        .map(|op| plain(format!("{op} T A, B"), "T"))
        .collect();
    for (flag, classes) in [("nnan", 3), ("ninf", 516)] {
        let tests = [("a", "A"), ("b", "B"), ("c", "%r")].map(|(name, value)| {
            format!("%{name} = call i1 @llvm.is.fpclass(T {value}, i32 {classes})\n")
        });
        all.push(flagged(
            format!("fmul {flag} T A, B"),
            "T",
            tests.concat() + "%either = or i1 %a, %b\n%bad = or i1 %either, %c",
        ));
    }
    all.push(plain("fneg T A", "T"));
    all.extend(
        <FloatPredicate as strum::VariantArray>::VARIANTS
            .iter()
            .map(|how| plain(format!("fcmp {how} T A, B"), "i1")),
    );
    for integer in ["i1", "i8", "i64", "i128"] {
        all.extend(["fptoui", "fptosi"].map(|op| plain(format!("{op} T A to {integer}"), integer)));
        all.extend(["fptoui.sat", "fptosi.sat"].map(|name| call(name, "T A", integer)));
    }
    for other in FLOATS.into_iter().filter(|other| other.bits() != kind.bits()) {
        all.push(plain(
            format!(
                "{} T A to {other}",
                if other.bits() < kind.bits() { "fptrunc" } else { "fpext" }
            ),
            &other.to_string(),
        ));
    }
    all.extend(
        "fabs floor ceil trunc round roundeven rint nearbyint"
            .split(' ')
            .map(|name| call(name, "T A", "T")),
    );
    all.extend(
        "copysign minnum maxnum minimum maximum minimumnum maximumnum"
            .split(' ')
            .map(|name| call(name, "T A, T B", "T")),
    );
    all.extend([
        call("fma", "T A, T B, T C", "T"),
        call("ldexp", "T A, i32 -19", "T"),
        call("is.fpclass", "T A, i32 421", "i1"),
    ]);
    // LLVM takes a root in the host's double precision.
    all.extend(
        matches!(kind, FloatKind::Half | FloatKind::Float | FloatKind::Double)
            .then(|| call("sqrt", "T A", "T")),
    );
    all
}

fn integer(rng: &mut Pcg64, width: u32) -> Constant {
    let top = width.min(127) - 1;
    let values = [
        rng.random_range(-2..3),
        rng.random_range(0..=width).into(),
        -1 << top,
        !(-1 << top),
        1 << rng.random_range(0..=top),
        rng.random(),
    ];
    Constant::Int(Int::signed(width, *values.choose(rng).unwrap()))
}

/// Any class of number but a signalling NaN, on which LangRef lets operations differ.
fn float(rng: &mut Pcg64, kind: FloatKind) -> Constant {
    let (fraction_bits, integer_bits) = match kind {
        FloatKind::Half => (10, 0),
        FloatKind::BFloat => (7, 0),
        FloatKind::Float => (23, 0),
        FloatKind::Double => (52, 0),
        FloatKind::X86Fp80 => (63, 1),
        _ => (112, 0),
    };
    let greatest: u128 = (1 << (kind.bits() - 1 - fraction_bits - integer_bits)) - 1;
    let near_one = greatest / 2 + rng.random_range(0..9) - 1;
    let exponent = *[
        0,
        greatest,
        greatest - 1,
        1,
        near_one,
        near_one,
        near_one,
        rng.random_range(0..greatest),
    ]
    .choose(rng)
    .unwrap();
    let fraction = *[0, rng.random::<u128>() << 125, rng.random(), u128::MAX].choose(rng).unwrap()
        >> (128 - fraction_bits);
    let quiet = u128::from(exponent == greatest && fraction != 0) << (fraction_bits - 1);
    let head = (u128::from(rng.random::<bool>()) * (greatest + 1) + exponent) << integer_bits
        | u128::from(integer_bits == 1 && exponent != 0);
    Constant::Float(kind, head << fraction_bits | fraction | quiet)
}

/// Two definitions of one function: with the operation, and with it unflagged and its rule applied.
fn functions(name: usize, operation: &Operation, ty: &str, operands: [Constant; 3]) -> [String; 2] {
    let Operation { text, result, poison } = operation;
    let flags = ["nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "nnan", "ninf"];
    let unflagged =
        text.split(' ').filter(|word| !flags.contains(word)).collect::<Vec<_>>().join(" ");
    let reference =
        format!("%r = {unflagged}\n{poison}\n%v = select i1 %bad, {result} poison, {result} %r");
    let empty = Module::default();
    let spell = |letter: char| match letter {
        'T' => ty.to_owned(),
        'W' => format!("i{}", 2 * ty[1..].parse().unwrap_or(1) + 2),
        'A'..='C' => Printer::new(&empty).constant(&operands[letter as usize - 'A' as usize]),
        other => other.into(),
    };
    [format!("%v = {text}"), reference].map(|body| {
        format!("define {result} @f{name}() {{\n{body}\nret {result} %v\n}}\n")
            .chars()
            .map(spell)
            .collect()
    })
}

fn result_of(module: &Module, name: usize) -> String {
    let function = module.find(&format!("f{name}")).unwrap();
    let alone = module.extract([function]);
    let options =
        RunOptions { dialect: module.dialect, args: Vec::new(), fuel: 1000, trace: false };
    match misfold_oracle::run(&alone, function, &options, &mut Vec::new()).unwrap() {
        End::Returned(value) => value.split("nan(").next().unwrap().to_owned(),
        // The folder makes poison of a division that is undefined.
        End::Undefined { .. } => {
            format!("{} poison", alone[function].function().unwrap().ty.result)
        }
        other => panic!("{other:?}:\n{alone}"),
    }
}

#[test]
fn each_operation_gives_what_llvm_folds_it_to() {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut optimizer = Spec::llvm("rustc").unwrap().start();
    let integers = WIDTHS.map(|width| (misfold_ir::Type::Int(width), integer_operations(width)));
    let (mut compared, mut poisons, mut wrong) = (0, 0, Vec::new());
    for (ty, operations) in integers
        .into_iter()
        .chain(FLOATS.map(|kind| (misfold_ir::Type::Float(kind), float_operations(kind))))
    {
        let mut draw = || match ty {
            misfold_ir::Type::Float(kind) => float(&mut rng, kind),
            _ => integer(&mut rng, ty.int_width().unwrap()),
        };
        let cases = operations.iter().flat_map(|operation| [operation; DRAWS]).enumerate();
        let cases: Vec<_> = cases
            .map(|(name, operation)| {
                functions(name, operation, &ty.to_string(), [draw(), draw(), draw()])
            })
            .collect();
        let [ours, references] =
            [0, 1].map(|side| cases.iter().map(|case| case[side].as_str()).collect::<String>());
        let Outcome::Optimized(folded) = optimizer.optimize(&references, "instsimplify").unwrap()
        else {
            panic!("LLVM failed on {ty}")
        };
        let [ours, folded] = [ours, folded]
            .map(|text| misfold_ir::parse_and_verify(text.as_bytes(), "the cases").unwrap());
        for (name, case) in cases.iter().enumerate() {
            let is_folded = folded[folded.find(&format!("f{name}")).unwrap()]
                .body()
                .unwrap()
                .instruction_count()
                == 1;
            let [got, expected] = [&ours, &folded].map(|module| result_of(module, name));
            compared += usize::from(is_folded);
            poisons += usize::from(is_folded && expected.contains("poison"));
            wrong.extend(
                (is_folded && got != expected)
                    .then(|| format!("{}gives {got}, and LLVM {expected}", case[0])),
            );
        }
        assert!(
            compared > cases.len() * 4 / 5,
            "LLVM folded only {compared} of {} cases of {ty}",
            cases.len()
        );
        compared = 0;
    }
    assert!(
        wrong.is_empty(),
        "{} differ, such as:\n{}",
        wrong.len(),
        wrong.iter().step_by(wrong.len() / 20 + 1).cloned().collect::<Vec<_>>().join("\n")
    );
    assert!(poisons > 1000, "only {poisons} results were poison");
}
