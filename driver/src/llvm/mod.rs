//! A libLLVM that is loaded at run time, in a worker process.
//!
//! `discover` finds a [`Library`], a [`Client`] starts workers and sends them requests over a
//! `connection` in the format of `protocol`, and `worker` answers them through the C API in `api`.
//! What that API lacks is in `pass_builder` and `plugins`. For `tracing`, a worker puts `probes` and
//! `patches` into its own `memory`. A fuzz target does without the worker, and calls the library
//! [`InProcess`].

mod api;
mod client;
mod connection;
mod detour;
mod discover;
mod emit;
mod in_process;
mod last_words;
pub(crate) mod memory;
mod pass_builder;
mod patches;
mod plugins;
pub(crate) mod probes;
pub(crate) mod protocol;
mod tracing;
mod trap;
pub(crate) mod worker;

pub(crate) use client::Client;
pub(crate) use connection::Reply;
pub(crate) use discover::{
    Library, any_of_release, find, first_number, installed, newest, opt_of_static_tree,
    require_supported, version_in,
};
pub(crate) use in_process::InProcess;
pub(crate) use patches::Patch;
pub(crate) use tracing::Sampled;
