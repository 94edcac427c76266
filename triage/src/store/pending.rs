//! Failing cases that wait to be reduced. Each optimizer has a queue, a folder of its own, and a
//! case's file is named after its group of look-alikes and its source.

use std::path::PathBuf;

use super::{Store, files};
use crate::text::digest;
use crate::{Error, Example};

pub(super) const PENDING: &str = "pending";
const UNCONFIRMED: &str = "unconfirmed";

/// Where a pending case is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ticket {
    pub queue: String,
    pub name: String,
}

impl Ticket {
    pub(crate) fn new(queue: &str, group: &str, example: &Example) -> Ticket {
        let name = format!("{group}.{}.json", digest(&example.test()));
        Ticket { queue: queue.to_owned(), name }
    }

    pub(crate) fn group(&self) -> &str {
        group_in(&self.name)
    }
}

pub(crate) fn group_in(ticket_name: &str) -> &str {
    ticket_name.split('.').next().unwrap_or_default()
}

impl Store {
    pub(crate) fn add_pending(&self, ticket: &Ticket, example: &Example) -> Result<(), Error> {
        files::write_json(&self.pending_path(ticket), example)
    }

    /// `None` if another campaign has finished it.
    pub(crate) fn read_pending(&self, ticket: &Ticket) -> Result<Option<Example>, Error> {
        files::read_json(&self.pending_path(ticket))
    }

    /// Says whether it was still pending, and so is the caller's to count.
    pub(crate) fn finish_pending(&self, ticket: &Ticket) -> Result<bool, Error> {
        files::remove(&self.pending_path(ticket))
    }

    /// Keeps the latest case of each group that failed only once: the optimizer may be flaky.
    pub(crate) fn keep_unconfirmed(&self, ticket: &Ticket, example: &Example) -> Result<(), Error> {
        let path = self.root.join(UNCONFIRMED).join(format!("{}.ll", ticket.group()));
        files::write(&path, &example.test())
    }

    pub(crate) fn pending(&self, queue: &str) -> Result<Vec<Ticket>, Error> {
        let names = files::names(&self.root.join(PENDING).join(queue))?;
        Ok(names.into_iter().map(|name| Ticket { queue: queue.to_owned(), name }).collect())
    }

    pub(super) fn all_pending(&self) -> Result<Vec<Ticket>, Error> {
        let folder = self.root.join(PENDING);
        let mut tickets = Vec::new();
        for queue in files::names(&folder)?.iter().filter(|name| folder.join(name).is_dir()) {
            tickets.extend(self.pending(queue)?);
        }
        Ok(tickets)
    }

    fn pending_path(&self, ticket: &Ticket) -> PathBuf {
        self.root.join(PENDING).join(&ticket.queue).join(&ticket.name)
    }
}
