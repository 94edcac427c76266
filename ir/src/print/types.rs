//! Types, and the definitions of the named structs among them.

use internment::Intern;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Writer;
use crate::{Name, StructType, Type, release};

#[derive(Default)]
pub(super) struct Structs {
    /// Two structs may have one name if they come from different modules.
    names: FxHashMap<Intern<StructType>, Name>,
    taken: FxHashSet<Name>,
    order: Vec<Intern<StructType>>,
}

impl Structs {
    fn name(&mut self, record: Intern<StructType>, wish: &Name) -> &Name {
        self.names.entry(record).or_insert_with(|| {
            let mut name = wish.clone();
            while !self.taken.insert(name.clone()) {
                name = format!("\"{}.{}\"", name.trim_matches('"'), self.order.len()).into();
            }
            self.order.push(record);
            name
        })
    }
}

impl Writer<'_> {
    pub(super) fn ty(&mut self, ty: Type) {
        match ty {
            Type::Int(width) => {
                self.push("i");
                self.number(width);
            }
            Type::Byte(_) => {
                self.require(crate::Feature::ByteType, format_args!("the type `{ty}`"));
                self.display(ty);
            }
            Type::Ptr(0) => self.push("ptr"),
            Type::Void => self.push("void"),
            Type::Vector(vector) => {
                self.push(if vector.scalable { "<vscale x " } else { "<" });
                self.sequence(vector.lanes.into(), vector.element, ">");
            }
            Type::Array(array) => {
                self.push("[");
                self.sequence(array.len, array.element, "]");
            }
            Type::Struct(record) => match &record.name {
                Some(wish) => self.out.extend(["%", self.structs.name(record, wish)]),
                None => self.struct_body(&record),
            },
            Type::Function(function) => {
                self.ty(function.result);
                self.push(" (");
                self.list(function.params.iter().copied(), Self::ty);
                self.end_parameters(function.variadic);
            }
            Type::Other(text) if text.starts_with("target") => {
                self.require(release::keyword("target"), format_args!("the type `{text}`"));
                self.push(&text);
            }
            _ => self.display(ty),
        }
    }

    /// Closes a list of parameters, after `...` if it is variadic.
    pub(super) fn end_parameters(&mut self, variadic: bool) {
        self.push_if(variadic && !self.out.ends_with('('), ", ");
        self.push(if variadic { "...)" } else { ")" });
    }

    fn sequence(&mut self, count: u64, element: Type, close: &str) {
        self.number(count);
        self.push(" x ");
        self.ty(element);
        self.push(close);
    }

    fn struct_body(&mut self, record: &StructType) {
        if record.opaque {
            return self.push("opaque");
        }
        self.braces(record.packed, &record.fields, |writer, &field| writer.ty(field));
    }

    /// The members of a struct, or of a constant one.
    pub(super) fn braces<T>(
        &mut self,
        packed: bool,
        members: &[T],
        write: impl FnMut(&mut Self, &T),
    ) {
        let space = if members.is_empty() { "" } else { " " };
        self.push_all([if packed { "<{" } else { "{" }, space]);
        self.list(members, write);
        self.push_all([space, if packed { "}>" } else { "}" }]);
    }

    pub(super) fn struct_definitions(&mut self) {
        let start = self.out.len();
        self.module.kept_types.iter().for_each(|&ty| self.ty(ty));
        self.out.truncate(start);
        let mut next = 0;
        while let Some(&record) = self.structs.order.get(next) {
            self.ty(Type::Struct(record));
            self.push(" = type ");
            self.struct_body(&record);
            self.push("\n");
            next += 1;
        }
    }
}
