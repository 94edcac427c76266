//! Arguments and results. Every direct call follows a change to its callee.

use misfold_ir::{
    Arg, Attr, AttrList, Attrs, Body, Cfg, Constant, Dominators, FunctionType, GlobalId, Inst,
    InstId, Intern, Module, Op, Type, Value,
};

use super::constants::one;
use super::{instructions, is_removable};
use crate::Hints;
use crate::draft::{At, Draft, Edit, edit, plain};

/// Calls `visit` with each direct call of `callee`.
pub(super) fn for_each_call(
    draft: &mut Draft,
    callee: GlobalId,
    mut visit: impl FnMut(&mut Body, InstId),
) {
    let is_call = |body: &Body, inst: &Inst| {
        inst.callee().and_then(|value| body.as_global(value)) == Some(callee)
    };
    let calls: Vec<_> = instructions(&draft.module)
        .filter(|(_, body, inst)| is_call(body, inst))
        .map(|(at, ..)| at)
        .collect();
    for at in calls {
        if let Some(body) = draft.around(at) {
            visit(body, at.inst);
        }
    }
}

/// Makes one change to the type and attributes of a function and of the calls that have its type,
/// and lets `fix` mend each of those calls.
fn change_type(
    draft: &mut Draft,
    id: GlobalId,
    change: impl Fn(&mut FunctionType, &mut AttrList),
    mut fix: impl FnMut(&mut Body, InstId),
) -> Option<()> {
    let function = draft.module[id].function_mut()?;
    let changed = |old: Intern<FunctionType>, attrs: &mut AttrList| {
        let mut ty = (*old).clone();
        change(&mut ty, attrs);
        attrs.retain(|attr| !matches!(attr.key(), "allocsize" | "returned"));
        Intern::new(ty)
    };
    let old = function.ty;
    function.ty = changed(old, &mut function.attrs);
    for_each_call(draft, id, |body, inst| {
        if let Some(call) = body[inst].call_mut().filter(|call| call.ty == old) {
            call.ty = changed(old, &mut call.attrs);
            fix(body, inst);
        }
    });
    Some(())
}

pub(super) fn add_argument(
    draft: &mut Draft,
    id: GlobalId,
    arg: Arg,
    passed: &Constant,
) -> Option<Value> {
    let (body, ty) = (draft.body(id)?, arg.ty);
    let index = body.args.len();
    body.args.push(arg);
    let change = |function: &mut FunctionType, attrs: &mut AttrList| {
        function.params.push(ty);
        attrs.insert_param(index, Attrs::default());
    };
    change_type(draft, id, change, |body, call| {
        let value = body.constant(passed.clone());
        body[call].operands.insert(index, value);
    })?;
    Some(Value::Arg(index as u32))
}

pub(super) fn values_to_arguments(module: &Module) -> Vec<Edit> {
    let gives_value = |(_, _, inst): &(At, &Body, &Inst)| is_removable(inst) && inst.ty.is_sized();
    let lift = |(at, _, inst): (At, &Body, &Inst)| {
        let arg = Arg { ty: inst.ty, name: inst.name.clone() };
        edit(move |draft| {
            draft.inst(at)?;
            let value = add_argument(draft, at.function, arg.clone(), &plain(arg.ty))?;
            draft.replace(at, value)
        })
    };
    instructions(module).rev().filter(gives_value).map(lift).collect()
}

/// A variable that one function uses becomes its argument. Any variable may become another.
pub(super) fn globals_to_arguments(module: &Module) -> Vec<Edit> {
    let variables: Vec<_> =
        module.globals().iter().copied().filter(|&id| module[id].variable().is_some()).collect();
    let mut edits = Vec::new();
    for (function, _) in module.definitions() {
        let mut used = Vec::new();
        module[function].visit_globals(&mut |id| used.extend(module[id].variable().map(|_| id)));
        used.sort();
        used.dedup();
        used.sort_by_key(|id| variables.iter().position(|other| other == id));
        edits.extend(used.into_iter().map(|global| {
            let (address, name) = (module.address_of(global), module[global].name().clone());
            edit(move |draft| {
                let new = add_argument(
                    draft,
                    function,
                    Arg { ty: address.ty(), name: name.clone() },
                    &plain(address.ty()),
                )?;
                let body = draft.body(function)?;
                let old = body.constant(address.clone());
                body.replace_uses(old, new);
                draft.remove_global(global)
            })
        }));
    }
    for pair in variables.windows(2) {
        let (kept, merged) = (pair[0], pair[1]);
        edits.push(edit(move |draft| {
            let (address, globals) = (draft.module.address_of(kept), draft.module.globals());
            if !globals.contains(&kept) || !globals.contains(&merged) {
                return None;
            }
            super::globals::replace_global(draft, merged, &address);
            Some(())
        }));
    }
    edits
}

/// What the uses of an argument get when it goes.
#[derive(Clone)]
enum Substitute {
    Constant(Constant),
    EarlierArgument(u32),
}

/// It applies only while the function has `count` parameters.
fn remove_argument(id: GlobalId, index: u32, count: Option<usize>, substitute: Substitute) -> Edit {
    edit(move |draft| {
        let params = &draft.module[id].function()?.ty.params;
        if params.len() <= index as usize || count.is_some_and(|count| count != params.len()) {
            return None;
        }
        if let Some(body) = draft.body(id) {
            let new = match &substitute {
                Substitute::Constant(constant) => body.constant(constant.clone()),
                Substitute::EarlierArgument(other) => Value::Arg(*other),
            };
            body.args.remove(index as usize);
            body.map_values(|value| match value {
                Value::Arg(own) if own == index => new,
                Value::Arg(later) if later > index => Value::Arg(later - 1),
                _ => value,
            });
        }
        let change = |function: &mut FunctionType, attrs: &mut AttrList| {
            function.params.remove(index as usize);
            attrs.remove_param(index as usize);
        };
        change_type(draft, id, change, |body, call| _ = body[call].operands.remove(index as usize))
    })
}

/// The functions whose type is theirs to change.
fn functions(module: &Module) -> impl Iterator<Item = (GlobalId, Intern<FunctionType>)> {
    let ordinary = module.globals().iter().filter(|&&id| !module[id].is_intrinsic());
    ordinary.filter_map(|&id| Some((id, module[id].function()?.ty)))
}

/// Last to first, so that each edit leaves the indices of those after it as they were.
pub(super) fn remove_unused_arguments(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, body, inst) in instructions(module) {
        let fixed = inst
            .call()
            .filter(|call| call.ty.variadic)
            .map_or(usize::MAX, |call| call.ty.params.len());
        let is_asm = inst
            .callee()
            .is_some_and(|callee| matches!(body.as_constant(callee), Some(Constant::InlineAsm(_))));
        edits.extend((fixed..inst.args().len()).rev().filter(|_| !is_asm).map(|index| {
            edit(move |draft| {
                let inst = draft.inst(at)?;
                inst.operands.remove(index);
                inst.call_mut().map(|call| call.attrs.remove_param(index))
            })
        }));
    }
    for (id, ty) in functions(module) {
        let mut is_used = vec![false; ty.params.len()];
        for body in module[id].body().into_iter() {
            for operand in body.insts().flat_map(|inst| &body[inst].operands) {
                if let Value::Arg(index) = operand {
                    is_used[*index as usize] = true;
                }
            }
        }
        let unused = (0..ty.params.len()).rev().filter(|&index| !is_used[index]);
        edits.extend(unused.map(|index| {
            remove_argument(id, index as u32, None, Substitute::Constant(plain(ty.params[index])))
        }));
        if ty.variadic {
            edits.push(edit(move |draft| {
                change_type(draft, id, |function, _| function.variadic = false, |_, _| {})
            }));
        }
    }
    edits
}

/// Makes an argument a constant, or the same as an earlier one. One of each function goes at a time.
pub(super) fn remove_arguments(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, body) in module.definitions() {
        for (index, arg) in (0..body.args.len() as u32).zip(&body.args).rev() {
            let twins = (0..index).filter(|&other| body.args[other as usize].ty == arg.ty).take(2);
            let constants =
                [plain(arg.ty)].into_iter().chain(one(arg.ty)).map(Substitute::Constant);
            let substitutes = constants.chain(twins.map(Substitute::EarlierArgument));
            edits.extend(
                substitutes.map(|substitute| {
                    remove_argument(id, index, Some(body.args.len()), substitute)
                }),
            );
        }
    }
    edits
}

pub(super) fn fix_known_arguments(module: &Module, hints: &dyn Hints) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, body) in module.definitions() {
        for index in (0..body.args.len() as u32).rev() {
            let known = hints
                .value(id, Value::Arg(index))
                .filter(|it| !matches!(it, Constant::Undef(_) | Constant::Poison(_)));
            edits.extend(
                known.map(|known| remove_argument(id, index, None, Substitute::Constant(known))),
            );
        }
    }
    edits
}

/// Puts the arguments in the order of their first use.
pub(super) fn order_arguments(module: &Module) -> Vec<Edit> {
    let reorder = |(id, body): (GlobalId, &Body)| {
        let operands: Vec<_> = body.insts().flat_map(|inst| &body[inst].operands).collect();
        let mut order: Vec<_> = (0..body.args.len()).collect();
        order.sort_by_cached_key(|&index| {
            operands
                .iter()
                .position(|&&used| used == Value::Arg(index as u32))
                .unwrap_or(usize::MAX)
        });
        (!order.is_sorted()).then(|| edit(move |draft| permute_arguments(draft, id, &order)))
    };
    module.definitions().filter_map(reorder).collect()
}

/// `order` has the old index of each new argument.
fn permute_arguments(draft: &mut Draft, id: GlobalId, order: &[usize]) -> Option<()> {
    fn permute<T: Clone>(items: &mut [T], order: &[usize]) {
        let old = items.to_vec();
        items.iter_mut().zip(order).for_each(|(item, &from)| *item = old[from].clone());
    }
    let body = draft.body(id)?;
    permute(&mut body.args, order);
    body.map_values(|value| match value {
        Value::Arg(old) => order
            .iter()
            .position(|&from| from == old as usize)
            .map_or(value, |new| Value::Arg(new as u32)),
        _ => value,
    });
    let change = |function: &mut FunctionType, attrs: &mut AttrList| {
        permute(&mut function.params, order);
        attrs.param_mut(order.len() - 1);
        permute(&mut attrs.params, order);
    };
    change_type(draft, id, change, |body, call| permute(&mut body[call].operands, order))
}

/// Makes a function return `value` wherever that is available, or else nothing.
fn set_result(draft: &mut Draft, id: GlobalId, value: Option<Value>) -> Option<()> {
    let old = draft.module[id].function()?.ty.result;
    let mut ty = Type::Void;
    if let Some(body) = draft.body(id) {
        ty = value.map_or(Type::Void, |value| body.type_of(value));
        let dominators = Dominators::new(&Cfg::new(body));
        let home = value.and_then(Value::as_inst).and_then(|inst| body.block_of(inst));
        for block in body.order.clone() {
            let Some(last) = body.terminator(block).filter(|&last| body[last].op == Op::Ret) else {
                continue;
            };
            let is_available = home.is_none_or(|home| dominators.dominates(home, block));
            let result =
                value.map(|value| if is_available { value } else { body.constant(plain(ty)) });
            body[last].operands = result.into_iter().collect();
        }
    }
    if ty == old {
        return Some(());
    }
    let change = |function: &mut FunctionType, attrs: &mut AttrList| {
        function.result = ty;
        attrs.result.retain(|attr: &Attr| attr.fits(ty) && attr.key() == "noundef");
    };
    change_type(draft, id, change, |body, call| {
        if old != Type::Void {
            let zero = body.constant(plain(old));
            body.replace_uses(call.into(), zero);
        }
        body[call].attachments.retain(|attachment| attachment.kind() == "dbg");
        (body[call].ty, body[call].flags) = (ty, Default::default());
    })
}

pub(super) fn remove_results(module: &Module) -> Vec<Edit> {
    let returning = functions(module).filter(|(_, ty)| ty.result != Type::Void);
    returning.map(|(id, _)| edit(move |draft| set_result(draft, id, None))).collect()
}

/// Whether returning the value would show something of it to a caller.
fn is_telling(inst: &Inst) -> bool {
    is_removable(inst) && inst.ty.is_sized() && !matches!(inst.op, Op::Alloca { .. })
}

/// Ends the function just after an instruction, with its value. The first that will do is the
/// first that goes wrong.
pub(super) fn return_early(module: &Module) -> Vec<Edit> {
    let cut = |(at, ..): (At, &Body, &Inst)| {
        edit(move |draft| {
            draft.settle(at.function);
            draft.inst(at)?;
            let body = draft.reshape(at.function)?;
            let (block, index) = body.position(at.inst)?;
            body.narrow_terminator(block, Inst::new(Op::Unreachable, Type::Void, []));
            body.move_tail(block, body.phis(block).len().max(index + 1), None);
            body.append(block, Inst::new(Op::Ret, Type::Void, []));
            draft.drop_dead_code(at.function);
            set_result(draft, at.function, Some(at.inst.into()))
        })
    };
    instructions(module).filter(|(_, _, inst)| is_telling(inst)).map(cut).collect()
}

/// Returns a value in place of the present result, or in place of storing it or passing it on.
pub(super) fn return_instead(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, body, inst) in instructions(module).filter(|(_, _, inst)| is_removable(inst)) {
        let is_sink = inst.ty == Type::Void || inst.call().is_some();
        let passed = inst
            .operands
            .iter()
            .filter(|&&value| is_sink && body.definition(value).is_some_and(is_telling));
        let own = is_telling(inst).then_some((at.inst, false));
        for (value, drops_sink) in
            passed.filter_map(|value| Some((value.as_inst()?, true))).take(2).chain(own)
        {
            edits.push(edit(move |draft| {
                draft.inst(At { inst: value, ..at })?;
                if drops_sink {
                    draft.remove(at)?;
                }
                draft.drop_dead_code(at.function);
                set_result(draft, at.function, Some(value.into()))
            }));
        }
    }
    edits
}
