//! A libLLVM that is loaded at run time, in a worker process.
//!
//! `discover` finds a [`Library`], a [`Client`] starts workers and sends them requests in the
//! format of `protocol`, and `worker` answers them through the C API in `api`.

mod api;
mod client;
mod discover;
pub(crate) mod protocol;
mod worker;

pub(crate) use client::Client;
pub(crate) use discover::{
    Library, any_of_release, find, installed, opt_of_static_tree, require_supported, version_in,
};
