//! Ends the program with one clear line when memory runs out, whoever asked for it.
//!
//! | Who | Would otherwise | Is caught by |
//! |---|---|---|
//! | Rust | abort | the global allocator |
//! | C++, as in meshoptimizer and LLVM | throw `bad_alloc` into Rust, and abort | a new-handler |
//! | C, as in a GL driver | use the null pointer, or abort | a signal handler |
//!
//! None of the three has a safe interface, so this is the program's only `unsafe` code.
#![allow(unsafe_code)]

use libc::{SIGABRT, SIGSEGV, c_int};
use std::{
    alloc::{GlobalAlloc, Layout, System},
    io,
    mem::zeroed,
    path::Path,
    ptr::null_mut,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicU8, Ordering::Relaxed},
    },
};

/// A crash is put down to memory if not even this much can be mapped. It is what glibc asks for
/// when a thread's heap must grow.
const HEADROOM_BYTES: usize = 64 << 20;

/// The line to print once a model is being loaded. Nothing can be formatted by then.
static MODEL_MESSAGE: OnceLock<String> = OnceLock::new();
static ALLOCATION_MAY_FAIL: AtomicBool = AtomicBool::new(true);
static EXIT_STATUS: AtomicU8 = AtomicU8::new(1);
/// Rust's own, which reports a stack overflow.
static EARLIER_SEGV_ACTION: OnceLock<libc::sigaction> = OnceLock::new();

unsafe extern "C" {
    /// `std::set_new_handler`, from the C++ library that meshoptimizer links.
    #[link_name = "_ZSt15set_new_handlerPFvvE"]
    safe fn set_new_handler(handler: extern "C" fn() -> !) -> Option<extern "C" fn()>;
}

/// From now on, running out of memory prints a line and exits with `status`.
pub fn install(status: u8) {
    EXIT_STATUS.store(status, Relaxed);
    ALLOCATION_MAY_FAIL.store(false, Relaxed);
    set_new_handler(exit);
    // SAFETY: all zeros is a valid `sigaction`, and the handler makes only system calls.
    unsafe {
        let (mut action, mut earlier): (libc::sigaction, _) = (zeroed(), zeroed());
        action.sa_sigaction = on_crash as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        libc::sigaction(SIGABRT, &action, null_mut());
        libc::sigaction(SIGSEGV, &action, &mut earlier);
        let _ = EARLIER_SEGV_ACTION.set(earlier);
    }
}

/// Lets `try_reserve` return its error again, for a scene that can then go on with less.
pub fn let_allocations_fail() {
    ALLOCATION_MAY_FAIL.store(true, Relaxed);
}

/// From now on, the line names `model`.
pub fn set_model_name(model: &Path) {
    let name = model.display().to_string().replace(char::is_control, "\u{fffd}");
    MODEL_MESSAGE.get_or_init(|| format!("instanced-cubes: {name}: out of memory\n"));
}

extern "C" fn exit() -> ! {
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    let line = MODEL_MESSAGE.get().map_or("instanced-cubes: out of memory\n", String::as_str);
    // SAFETY: the pointer and length are a string's. These calls neither lock nor allocate.
    unsafe {
        // Several threads may run out together. The first one speaks.
        while IS_EXITING.swap(true, Relaxed) {
            libc::pause();
        }
        libc::write(libc::STDERR_FILENO, line.as_ptr().cast(), line.len());
        libc::_exit(EXIT_STATUS.load(Relaxed).into())
    }
}

extern "C" fn on_crash(signal: c_int) {
    // This runs on the thread that crashed, whose `errno` a failed `malloc` has set.
    if io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM) || !has_headroom() {
        exit();
    }
    // SAFETY: the action is one that `sigaction` returned.
    unsafe {
        match EARLIER_SEGV_ACTION.get().filter(|_| signal == SIGSEGV) {
            // The fault comes again when this returns.
            Some(earlier) => libc::sigaction(signal, earlier, null_mut()),
            None => libc::raise(signal),
        };
    }
}

/// The mapping is never freed, since the process is about to end.
fn has_headroom() -> bool {
    let (access, kind) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping touches no memory that is in use.
    unsafe { libc::mmap(null_mut(), HEADROOM_BYTES, access, kind, -1, 0) != libc::MAP_FAILED }
}

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() && !ALLOCATION_MAY_FAIL.load(Relaxed) {
        exit();
    }
    block
}

// SAFETY: every call goes to `System` unchanged, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is the one that `System` needs.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.realloc(block, layout, new_size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
