//! Functions in IR that move a call's values between memory and wherever the ABI has them.
//!
//! How LLVM passes a type such as `<3 x i8>` changes with the release and the features, so only the
//! LLVM under test can say. That means an adapter may itself be miscompiled. So each can be written
//! in two [`Style`]s, and a divergence counts only if it shows through both.

use misfold_ir::Type;

use crate::runtime::FUNCTION;
use crate::signature::{Leaf, Signature, Slot, lane_bits, lane_bytes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// Moves a vector at once.
    Whole,
    ByLane,
}

/// An adapter's definition, in two parts that its name goes between.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Adapter(String, String);

impl Adapter {
    /// Calls [`FUNCTION`] with the arguments in memory, and leaves the result there.
    pub fn caller(signature: &Signature, subtarget: &str, style: Style) -> Adapter {
        let Signature { convention, params, result, is_variadic, .. } = signature;
        let mut body = Body { style, text: String::new(), values: 0 };
        let arguments: Vec<_> = params
            .iter()
            .map(|param| format!("{} {}{}", param.ty, param.attributes, body.load(param)))
            .collect();
        let function = body.value(format!("load ptr, {}", pointer(FUNCTION)));
        let mut types: Vec<_> = params.iter().map(|param| param.ty.to_string()).collect();
        if *is_variadic {
            types.push("...".into());
        }
        let ty = format!("{}{} ({})", result.attributes, result.ty, types.join(", "));
        let call = format!("call {convention} {ty} {function}({})", arguments.join(", "));
        if result.ty == Type::Void {
            body.statement(call);
        } else {
            let returned = body.value(call);
            body.store(result, &returned);
        }
        body.statement("ret void".into());
        Adapter("define void".into(), format!("() nounwind {subtarget} {{\n{}}}\n", body.text))
    }

    /// Leaves its arguments in memory, calls `yield_address`, and returns what is then there.
    pub fn callee(
        signature: &Signature,
        subtarget: &str,
        style: Style,
        yield_address: u64,
    ) -> Adapter {
        let Signature { convention, params, result, .. } = signature;
        let mut body = Body { style, text: String::new(), values: 0 };
        let mut declared = Vec::new();
        for (index, param) in params.iter().enumerate() {
            declared.push(format!("{} {}%a{index}", param.ty, param.attributes));
            body.store(param, &format!("%a{index}"));
        }
        body.statement(format!("call void inttoptr (i64 {yield_address} to ptr)()"));
        let returned = if result.ty == Type::Void { String::new() } else { body.load(result) };
        body.statement(format!("ret {} {returned}", result.ty));
        Adapter(
            format!("define {convention} {}{}", result.attributes, result.ty),
            format!("({}) nounwind {subtarget} {{\n{}}}\n", declared.join(", "), body.text),
        )
    }

    pub fn named(&self, name: &str) -> String {
        format!("{} @{name}{}", self.0, self.1)
    }
}

fn pointer(address: u64) -> String {
    format!("ptr inttoptr (i64 {address} to ptr)")
}

fn indices(path: &[u64]) -> String {
    path.iter().map(|index| format!(", {index}")).collect()
}

/// Its accesses are volatile, so that those of single lanes are not merged again.
struct Body {
    style: Style,
    text: String,
    values: usize,
}

impl Body {
    fn statement(&mut self, text: String) {
        self.text += &format!("  {text}\n");
    }

    fn value(&mut self, text: String) -> String {
        self.values += 1;
        let name = format!("%v{}", self.values);
        self.statement(format!("{name} = {text}"));
        name
    }

    fn load(&mut self, slot: &Slot) -> String {
        let mut whole = "poison".to_owned();
        for leaf in &slot.leaves {
            let (part, path) = (self.load_leaf(leaf), indices(&leaf.path));
            if path.is_empty() {
                return part;
            }
            whole =
                self.value(format!("insertvalue {} {whole}, {} {part}{path}", slot.ty, leaf.ty));
        }
        whole
    }

    fn store(&mut self, slot: &Slot, whole: &str) {
        for leaf in &slot.leaves {
            let part = match indices(&leaf.path).as_str() {
                "" => whole.to_owned(),
                path => self.value(format!("extractvalue {} {whole}{path}", slot.ty)),
            };
            self.store_leaf(leaf, part);
        }
    }

    fn load_leaf(&mut self, leaf: &Leaf) -> String {
        let (ty, element) = (leaf.ty, leaf.ty.scalar());
        let Some(stored) = self.stored_type(ty) else {
            let mut vector = "poison".to_owned();
            for (index, place) in leaf.lanes(1).enumerate() {
                let lane = self.value(format!("load volatile {element}, {}", pointer(place.start)));
                vector = self
                    .value(format!("insertelement {ty} {vector}, {element} {lane}, i64 {index}"));
            }
            return vector;
        };
        let loaded =
            self.value(format!("load volatile {stored}, {}, align 16", pointer(leaf.address)));
        if stored == ty { loaded } else { self.value(format!("trunc {stored} {loaded} to {ty}")) }
    }

    fn store_leaf(&mut self, leaf: &Leaf, mut value: String) {
        let (ty, element) = (leaf.ty, leaf.ty.scalar());
        let Some(stored) = self.stored_type(ty) else {
            for (index, place) in leaf.lanes(1).enumerate() {
                let lane = self.value(format!("extractelement {ty} {value}, i64 {index}"));
                self.statement(format!(
                    "store volatile {element} {lane}, {}",
                    pointer(place.start)
                ));
            }
            return;
        };
        if stored != ty {
            value = self.value(format!("zext {ty} {value} to {stored}"));
        }
        self.statement(format!(
            "store volatile {stored} {value}, {}, align 16",
            pointer(leaf.address)
        ));
    }

    /// The type as which a value is moved at once, or `None` if it goes by lane.
    fn stored_type(&self, ty: Type) -> Option<Type> {
        let padded = 8 * lane_bytes(ty) as u32;
        match ty.as_vector() {
            None => Some(ty),
            Some(vector) if !vector.scalable && self.style == Style::ByLane => None,
            Some(_) if padded == lane_bits(ty) => Some(ty),
            Some(vector) if vector.element.is_int() => Some(ty.with_scalar(Type::Int(padded))),
            Some(_) => None,
        }
    }
}
