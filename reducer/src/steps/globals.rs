//! Whole globals, their properties, and the module's header.

use misfold_ir::{Constant, DataLayout, Global, GlobalId, GlobalKind, Linkage, Module, Name};
use rustc_hash::FxHashSet;

use super::shorten;
use crate::draft::{Draft, Edit, edit, plain};

fn make_declaration(global: &mut Global) {
    (global.linkage, global.comdat) = (Linkage::External, None);
    global.attachments.clear();
    match &mut global.kind {
        GlobalKind::Function(function) => (function.body, function.extras) = (None, Vec::new()),
        GlobalKind::Variable(variable) => variable.initializer = None,
        _ => {}
    }
}

fn used_globals(module: &Module) -> FxHashSet<GlobalId> {
    let mut used = FxHashSet::default();
    for &id in module.globals() {
        module[id].visit_globals(&mut |other| {
            if other != id {
                used.insert(other);
            }
        });
    }
    used
}

/// An alias must have a definition behind it, so it goes when that does.
fn dissolve_aliases(draft: &mut Draft, aliases: &[GlobalId]) {
    for &alias in aliases {
        let GlobalKind::Alias { aliasee, .. } = &draft.module[alias].kind else { continue };
        let aliasee = aliasee.clone();
        let mut is_dangling = false;
        aliasee.visit_globals(&mut |id| is_dangling |= draft.module[id].is_declaration());
        if is_dangling && draft.module.globals().contains(&alias) {
            replace_global(draft, alias, &aliasee);
        }
    }
}

fn aliases(module: &Module) -> std::rc::Rc<[GlobalId]> {
    let is_alias = |&id: &GlobalId| matches!(module[id].kind, GlobalKind::Alias { .. });
    module.globals().iter().copied().filter(is_alias).collect()
}

pub(super) fn remove_bodies(module: &Module) -> Vec<Edit> {
    let aliases = aliases(module);
    let remove = |(id, _)| {
        let aliases = aliases.clone();
        edit(move |draft| {
            draft.body(id)?;
            make_declaration(&mut draft.module[id]);
            dissolve_aliases(draft, &aliases);
            Some(())
        })
    };
    module.definitions().map(remove).collect()
}

fn replace_in(constant: &mut Constant, old: GlobalId, new: &Constant) {
    let mut is_there = false;
    constant.visit_globals(&mut |id| is_there |= id == old);
    match constant {
        _ if !is_there => {}
        Constant::Global(..) | Constant::BlockAddress { .. } | Constant::Wrapped(..) => {
            *constant = new.clone()
        }
        _ => constant.parts_mut().iter_mut().for_each(|part| replace_in(part, old, new)),
    }
}

/// Removes a global, whose users get `new` instead.
pub(super) fn replace_global(draft: &mut Draft, old: GlobalId, new: &Constant) {
    for id in draft.module.globals().to_vec() {
        draft.settle(id);
        draft.module[id].for_each_constant_mut(|constant| replace_in(constant, old, new));
    }
    draft.module.retain(|id, _| id != old);
}

fn removal(id: GlobalId) -> Edit {
    edit(move |draft| draft.remove_global(id))
}

/// The data and declarations that no function body reaches. Users come before what they use.
pub(super) fn remove_unreachable(module: &Module) -> Vec<Edit> {
    let reached: FxHashSet<_> =
        module.reachable(module.definitions().map(|(id, _)| id)).into_iter().collect();
    let used = used_globals(module);
    let all = module.globals().iter().copied();
    let roots = all.clone().filter(|id| !used.contains(id) && !reached.contains(id));
    let mut order = module.reachable(roots);
    let ordered: FxHashSet<_> = order.iter().copied().collect();
    order.extend(all.filter(|id| !ordered.contains(id)));
    order.into_iter().filter(|id| !reached.contains(id)).map(removal).collect()
}

/// Those that nothing else mentions, but for the only definition.
pub(super) fn remove_unused(module: &Module) -> Vec<Edit> {
    let used = used_globals(module);
    let is_alone = module.definitions().count() == 1;
    let is_spare = |id: &GlobalId| !(used.contains(id) || is_alone && module[*id].body().is_some());
    let mut unused: Vec<_> = module.globals().iter().copied().filter(is_spare).collect();
    unused.sort_by_key(|&id| module[id].body().is_some());
    unused.into_iter().map(removal).collect()
}

/// Each becomes zero. Failing that or after it, the variable becomes a declaration.
pub(super) fn clear_initializers(module: &Module) -> Vec<Edit> {
    let initializer = |id: GlobalId| module[id].variable()?.initializer.as_ref();
    let defined = || module.globals().iter().filter_map(|&id| Some((id, initializer(id)?)));
    let zero = defined().filter(|(_, value)| !value.is_zero()).map(|(id, value)| {
        let zero = plain(value.ty());
        edit(move |draft| {
            let GlobalKind::Variable(variable) = &mut draft.module[id].kind else { return None };
            variable.initializer.as_mut().map(|initializer| *initializer = zero.clone())
        })
    });
    let declare = defined().map(|(id, _)| {
        edit(move |draft| {
            (!draft.module[id].is_declaration()).then(|| make_declaration(&mut draft.module[id]))
        })
    });
    let dissolve = aliases(module).to_vec().into_iter().map(|id| {
        edit(move |draft| {
            let GlobalKind::Alias { aliasee, .. } = draft.module[id].kind.clone() else {
                return None;
            };
            draft.module.globals().contains(&id).then(|| replace_global(draft, id, &aliasee))
        })
    });
    dissolve.chain(zero).chain(declare).collect()
}

pub(super) fn clear_header(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut offer = |is_there: bool, clear: fn(&mut Module)| {
        if is_there {
            edits.push(edit(move |draft| {
                clear(&mut draft.module);
                Some(())
            }));
        }
    };
    offer(module.source_filename.is_some(), |module| module.source_filename = None);
    offer(!module.verbatim.is_empty(), |module| module.verbatim.clear());
    offer(!module.kept_types.is_empty() && !module.to_string().contains("target("), |module| {
        module.kept_types.clear()
    });
    // The layout follows from the triple where only that is given, so the triple goes first.
    offer(module.triple.is_some(), |module| module.triple = None);
    offer(!module.layout.text().is_empty() && module.layout.program_space == 0, |module| {
        module.layout = DataLayout::default();
    });
    let lines = module.asm.iter().cloned();
    edits.extend(
        lines.map(|line| edit(move |draft| shorten(&mut draft.module.asm, |other| *other != line))),
    );
    edits
}

pub(super) fn clear_properties(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &id in module.globals() {
        let global = &module[id];
        let mut offer = |is_there: bool, clear: fn(&mut Global)| {
            if is_there {
                edits.push(edit(move |draft| {
                    clear(&mut draft.module[id]);
                    Some(())
                }));
            }
        };
        offer(global.comdat.is_some(), |global| global.comdat = None);
        offer(global.align.is_some(), |global| global.align = None);
        offer(global.linkage != Linkage::External, |global| global.linkage = Linkage::External);
        offer(global.function().is_some_and(|function| !function.extras.is_empty()), |global| {
            if let Some(function) = global.function_mut() {
                function.extras.clear();
            }
        });
        offer(global.variable().is_some_and(|it| it.constant || !it.attrs.is_empty()), |global| {
            if let GlobalKind::Variable(variable) = &mut global.kind {
                (variable.constant, variable.attrs) = Default::default();
            }
        });
        edits.extend(
            global
                .qualifiers
                .iter()
                .chain(&global.clauses)
                .cloned()
                .map(|word| remove_word(id, word)),
        );
        if global.function().is_some_and(|function| !function.convention.is_empty()) {
            edits.push(edit(move |draft| {
                draft.module[id].function_mut()?.convention = Name::default();
                super::signature::for_each_call(draft, id, |body, inst| {
                    body[inst]
                        .call_mut()
                        .into_iter()
                        .for_each(|call| call.convention = Name::default());
                });
                Some(())
            }));
        }
    }
    edits
}

fn remove_word(id: GlobalId, word: Name) -> Edit {
    edit(move |draft| {
        let global = &mut draft.module[id];
        let others = |other: &Name| *other != word;
        shorten(&mut global.qualifiers, others).or(shorten(&mut global.clauses, others))
    })
}
