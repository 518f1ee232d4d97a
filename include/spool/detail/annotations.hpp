#pragma once

// Says which lock guards what, for Clang's -Wthread-safety. Other compilers ignore it.

#ifdef __clang__
#define SPOOL_THREAD_ANNOTATION(annotation) __attribute__((annotation))
#else
#define SPOOL_THREAD_ANNOTATION(annotation)
#endif

#define SPOOL_CAPABILITY SPOOL_THREAD_ANNOTATION(capability("lock"))
#define SPOOL_SCOPED_CAPABILITY SPOOL_THREAD_ANNOTATION(scoped_lockable)
#define SPOOL_GUARDED_BY(lock) SPOOL_THREAD_ANNOTATION(guarded_by(lock))
#define SPOOL_REQUIRES(...) SPOOL_THREAD_ANNOTATION(requires_capability(__VA_ARGS__))
#define SPOOL_EXCLUDES(...) SPOOL_THREAD_ANNOTATION(locks_excluded(__VA_ARGS__))
#define SPOOL_ACQUIRE(...) SPOOL_THREAD_ANNOTATION(acquire_capability(__VA_ARGS__))
#define SPOOL_RELEASE(...) SPOOL_THREAD_ANNOTATION(release_capability(__VA_ARGS__))
/// For a function that is safe for a reason that the analysis cannot follow. Give the reason.
#define SPOOL_UNCHECKED_LOCKING SPOOL_THREAD_ANNOTATION(no_thread_safety_analysis)
