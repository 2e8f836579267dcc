//! The world, lifecycle and tick of the callboard gameplay runtime.
