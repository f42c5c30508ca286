//! The service over real HTTP. Each test has a database of its own: SQLite, or PostgreSQL if
//! `SKILLRACK_TEST_POSTGRES` names a server on which databases may be created.

mod access;
mod agents;
mod gateway;
mod push;
mod skills;
mod support;
mod upgrade;
mod web;
