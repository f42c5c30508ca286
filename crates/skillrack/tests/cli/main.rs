//! The real binary, run with a home folder of its own.

mod machine;
mod mcp;
mod reading;
mod run;

mod trust;
