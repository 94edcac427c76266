//! Constants.

use super::instructions::check_computation;
use super::{Check, Verifier, ensure};
use crate::{Constant, Global, Linkage, Op, Type, typing};

/// Whether it is an intrinsic, or one of the lists that LLVM keeps.
fn is_reserved(global: &Global) -> bool {
    global.is_intrinsic() && (global.function().is_some() || global.linkage == Linkage::Appending)
}

impl Verifier<'_> {
    /// Any constant but a callee or metadata.
    pub(super) fn constant(&self, constant: &Constant) -> Check {
        match constant {
            Constant::Int(int) | Constant::Byte(int) => {
                ensure!(int.width() > 0, "an integer has no bits")
            }
            Constant::Float(kind, bits) => {
                ensure!(
                    bits.checked_shr(kind.bits()).unwrap_or(0) == 0,
                    "a `{kind}` has too many bits"
                );
            }
            Constant::Null(_) | Constant::Bytes(_) | Constant::Wrapped(..) => {}
            Constant::Undef(ty) | Constant::Poison(ty) => {
                ensure!(typing::is_first_class(*ty), "no constant has the type `{ty}`");
            }
            Constant::Zero(ty) => ensure!(
                typing::is_first_class(*ty) && Constant::zero(*ty) == *constant,
                "zero of type `{ty}` has a form of its own"
            ),
            Constant::Global(id, space) => {
                ensure!(self.live.contains(id), "it uses a global that has been removed");
                let (name, own) = (self.module[*id].name(), self.module[*id].address_space);
                ensure!(own == *space, "@{name} is in address space {own}, not {space}");
                ensure!(!is_reserved(&self.module[*id]), "the address of @{name} cannot be taken");
            }
            Constant::Aggregate(ty, members) => {
                let is_sequence = ty.is_aggregate() || ty.is_vector() && !ty.is_scalable();
                let fits =
                    |(index, member): (u64, &Constant)| ty.member(index) == Some(member.ty());
                ensure!(
                    is_sequence
                        && members.len() as u64 == ty.member_count()
                        && (0..).zip(&**members).all(fits),
                    "a constant's members do not match its type `{ty}`"
                );
            }
            Constant::Splat(ty, lane) => ensure!(
                ty.is_vector() && ty.is_scalable() && ty.scalar() == lane.ty(),
                "a splat does not match its type `{ty}`"
            ),
            Constant::Expr(expr) => {
                let types: Vec<Type> = expr.operands.iter().map(Constant::ty).collect();
                ensure!(expr.op != Op::Freeze, "`freeze` cannot be a constant expression");
                super::instructions::check_flags(&expr.op, expr.ty, expr.flags)?;
                check_computation(self, &expr.op, expr.ty, &types, |index| {
                    expr.operands.get(index)
                })?;
            }
            Constant::BlockAddress { function, block, .. } => {
                let mut blocks = self.blocks.borrow_mut();
                let blocks = blocks.entry(*function).or_insert_with(|| {
                    let order =
                        self.module[*function].body().into_iter().flat_map(|body| &body.order);
                    order.skip(1).copied().collect()
                });
                ensure!(blocks.contains(block), "`blockaddress` names an entry block, or no block");
            }
            Constant::InlineAsm(_) => return Err("inline assembly can only be called".into()),
            Constant::Metadata(_) => return Err("metadata can only be an argument".into()),
        }
        constant.parts().iter().try_for_each(|part| self.constant(part))
    }
}
