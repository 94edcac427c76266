//! Starts a process that can use its pipe and nothing else.
//!
//! An emulator needs many system calls to start, and passes its guest's on to the kernel, so the
//! filter has to be on the emulator and has to change once that is running. So the seccomp filter
//! lets a few calls through and refers the rest to us. We allow those until the runtime first
//! reports, and then close the listener, after which the kernel fails them all.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::mem::{offset_of, zeroed};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use libc::{seccomp_data, sock_filter};

/// An emulator's heap and translated code fit in this many times over.
const MEMORY_BYTES: u64 = 2 << 30;
const START_LIMIT: Duration = Duration::from_secs(30);

/// What an emulator needs for its own heap, signals and threads. None of it reaches outside.
const FOR_EMULATORS: [libc::c_long; 15] = [
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_futex,
    libc::SYS_mmap,
    libc::SYS_munmap,
    libc::SYS_mremap,
    libc::SYS_mprotect,
    libc::SYS_madvise,
    libc::SYS_brk,
    libc::SYS_rseq,
    libc::SYS_set_robust_list,
    libc::SYS_gettid,
    libc::SYS_membarrier,
    libc::SYS_clock_nanosleep,
    libc::SYS_sched_yield,
];

/// The ELF machine, 64 bits and little-endian. Another architecture's calls have other numbers.
const AUDIT_ARCH: u32 = 0xc000_0000
    | if cfg!(target_arch = "aarch64") { libc::EM_AARCH64 } else { libc::EM_X86_64 } as u32;

pub struct Confined {
    pub child: Child,
    /// The other end of its stdin.
    pub pipe: UnixStream,
    /// The kernel kills the child when the thread that started it ends, which waits for this to go.
    _tether: mpsc::Sender<()>,
}

impl Confined {
    /// Returns once the process has written to its pipe, or has ended. It inherits `files`.
    pub fn start(mut command: Command, files: [RawFd; 2], is_emulator: bool) -> io::Result<Self> {
        let (pipe, theirs) = UnixStream::pair()?;
        let filter = filter(if is_emulator { &FOR_EMULATORS } else { &[] });
        // In a group of its own, it does not get the terminal's Ctrl-C.
        command.stdin(OwnedFd::from(theirs)).env_clear().process_group(0);
        // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
        unsafe { command.pre_exec(move || confine_self(&filter, files)) };

        // `spawn` waits for the exec, which waits for us.
        let ((started, child), (tether, dropped)) = (mpsc::channel(), mpsc::channel());
        thread::Builder::new().spawn(move || {
            _ = started.send(command.spawn());
            drop(command);
            _ = dropped.recv();
        })?;
        let supervised = receive_file(&pipe).and_then(|listener| supervise(&listener, &pipe));
        let child = child.recv().map_err(io::Error::other)??;
        let confined = Confined { child, pipe, _tether: tether };
        supervised.map(|()| confined)
    }

    pub fn cpu_time(&self) -> io::Result<Duration> {
        // SAFETY: both calls write to values of the types that they expect.
        let time = unsafe {
            let (mut clock, mut time) = (0, zeroed::<libc::timespec>());
            libc::clock_getcpuclockid(self.child.id().cast_signed(), &mut clock);
            check(libc::clock_gettime(clock, &mut time))?;
            time
        };
        Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

impl Drop for Confined {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A file in memory, which no mount's `noexec` applies to.
pub fn anonymous_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and the descriptor is new.
    unsafe {
        Ok(File::from_raw_fd(check(libc::memfd_create(c"misfold".as_ptr(), libc::MFD_CLOEXEC))?))
    }
}

fn check(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Allows `exit_group`, `others`, and reading and writing stdin.
fn filter(others: &[libc::c_long]) -> Vec<sock_filter> {
    let instruction = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |at: usize| instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, at as u32, 0, 0);
    let skip = |value, if_equal, otherwise| {
        instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, value, if_equal, otherwise)
    };
    let answer = |action| instruction(libc::BPF_RET | libc::BPF_K, action, 0, 0);
    let kill = answer(libc::SECCOMP_RET_KILL_PROCESS);
    let (allow, refer) = (answer(libc::SECCOMP_RET_ALLOW), answer(libc::SECCOMP_RET_USER_NOTIF));

    let mut program = vec![load(offset_of!(seccomp_data, arch)), skip(AUDIT_ARCH, 1, 0)];
    program.extend([kill, load(offset_of!(seccomp_data, nr))]);
    // An emulator that aborts and cannot signal itself traps, and would pass that on to its guest.
    program.extend([skip(libc::SYS_tgkill as u32, 0, 1), kill]);
    for &call in [libc::SYS_exit_group].iter().chain(others) {
        program.extend([skip(call as u32, 0, 1), allow]);
    }
    // `sendmsg` hands us the listener.
    for call in [libc::SYS_read, libc::SYS_write, libc::SYS_sendmsg] {
        let descriptor = load(offset_of!(seccomp_data, args));
        program.extend([skip(call as u32, 0, 4), descriptor, skip(0, 0, 1), allow, refer]);
    }
    program.push(refer);
    program
}

/// Runs in the child, before the exec.
fn confine_self(filter: &[sock_filter], files: [RawFd; 2]) -> io::Result<()> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut() };
    // SAFETY: each call gets the arguments that its manual page lists.
    let listener = unsafe {
        for (resource, most) in [(libc::RLIMIT_CORE, 0), (libc::RLIMIT_AS, MEMORY_BYTES)] {
            // It can fail only if the limit is already stricter.
            libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most });
        }
        for file in files {
            check(libc::fcntl(file, libc::F_SETFD, 0))?;
        }
        check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))?;
        check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
        let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
        check(libc::syscall(libc::SYS_seccomp, mode, flags, &program) as c_int)?
    };
    // SAFETY: the message is valid for the call.
    exchange_file(listener, |message| unsafe { libc::sendmsg(libc::STDIN_FILENO, message, 0) })
        .map(drop)
}

fn receive_file(pipe: &UnixStream) -> io::Result<OwnedFd> {
    // SAFETY: the message is valid for the call.
    let receive = |message: &mut _| unsafe {
        libc::recvmsg(pipe.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC)
    };
    match exchange_file(-1, receive)? {
        // SAFETY: the kernel has just made the descriptor.
        file @ 0.. => Ok(unsafe { OwnedFd::from_raw_fd(file) }),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// Calls `transfer` with a message that holds `file`, and gives the descriptor that it then holds.
/// It does not allocate.
fn exchange_file(file: RawFd, transfer: impl Fn(&mut libc::msghdr) -> isize) -> io::Result<RawFd> {
    #[repr(C)]
    struct Rights(libc::cmsghdr, RawFd);

    // SAFETY: zeros are valid for both structures.
    let (mut message, header): (libc::msghdr, libc::cmsghdr) = unsafe { (zeroed(), zeroed()) };
    let (mut rights, mut byte) = (Rights(header, file), 0u8);
    rights.0.cmsg_len = (size_of::<libc::cmsghdr>() + size_of::<RawFd>()) as _;
    (rights.0.cmsg_level, rights.0.cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
    let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    (message.msg_iov, message.msg_iovlen) = (&raw mut data, 1);
    message.msg_control = (&raw mut rights).cast();
    message.msg_controllen = size_of::<Rights>() as _;
    check(transfer(&mut message) as c_int)?;
    Ok(rights.1)
}

/// Lets every system call go ahead, until there is something to read on `pipe`.
fn supervise(listener: &OwnedFd, pipe: &UnixStream) -> io::Result<()> {
    let listener = listener.as_raw_fd();
    let watch = |fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
    loop {
        let mut watched = [watch(listener), watch(pipe.as_raw_fd())];
        // SAFETY: the array has the length given.
        match check(unsafe { libc::poll(watched.as_mut_ptr(), 2, START_LIMIT.as_millis() as _) }) {
            Ok(0) => return Err(io::ErrorKind::TimedOut.into()),
            Ok(_) if watched[1].revents != 0 || watched[0].revents != libc::POLLIN => return Ok(()),
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        }
        // SAFETY: each request gets its own structure. It fails if the caller has been killed.
        unsafe {
            let mut call: libc::seccomp_notif = zeroed();
            if libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) == 0 {
                let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags };
                check(libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply))?;
            }
        }
    }
}
