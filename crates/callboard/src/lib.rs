//! A gameplay runtime: actors, controllers and state machines in a world that is a value.
