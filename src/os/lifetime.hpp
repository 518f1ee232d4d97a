#pragma once

// The turning points in the life of a process and of a shared library: fork, exit and unloading.

namespace spool::os {

/// Registers a function that runs in the child of every fork, before that returns. On Windows it
/// runs when ExitProcess has ended the other threads, which leaves objects in the same state.
void on_fork_in_child(void (*hook)()) noexcept;

/// Whether the calling thread is inside exit(), in a static destructor or an atexit handler. It
/// walks the stack, which takes some microseconds. On Windows it knows only of an exit() that was
/// linked together with this code, with --wrap=exit.
bool is_exiting() noexcept;

/// Sets the function that runs at exit, after the program's static destructors.
void on_exit(void (*hook)()) noexcept;

/// Sets the function that runs when the shared library that holds this code is unloaded, after the
/// library's static destructors. It does not run at exit. On Windows the library stays loaded.
void on_unload(void (*hook)()) noexcept;

}  // namespace spool::os
