//! A file's bytes without a copy of them.

use std::fs::File;
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::{io, ptr, slice};

/// A whole file, mapped into memory for reading.
pub struct MappedFile {
    start: *mut libc::c_void,
    length: usize,
}

#[expect(unsafe_code, reason = "the standard library cannot map a file")]
impl MappedFile {
    /// Fails for an empty file, and on a file system that has no mappings.
    ///
    /// # Safety
    ///
    /// The file must not be changed in place or truncated while the mapping lives.
    pub unsafe fn new(file: &File) -> io::Result<Self> {
        let length = usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?;
        let (protection, flags) = (libc::PROT_READ, libc::MAP_PRIVATE);
        // SAFETY: the kernel chooses the address, so no memory in use is replaced.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), length, protection, flags, file.as_raw_fd(), 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { start, length })
    }
}

#[expect(unsafe_code, reason = "the standard library cannot map a file")]
impl Deref for MappedFile {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the range is readable until `drop`, and the caller of `new` vouches that it does
        // not change.
        unsafe { slice::from_raw_parts(self.start.cast(), self.length) }
    }
}

#[expect(unsafe_code, reason = "the standard library cannot map a file")]
impl Drop for MappedFile {
    fn drop(&mut self) {
        // SAFETY: `new` mapped exactly this range, and no borrow of it outlives `self`.
        unsafe { libc::munmap(self.start, self.length) };
    }
}

#[cfg(test)]
#[expect(unsafe_code, reason = "mapping a file is unsafe")]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_mapping_holds_the_whole_file_and_an_empty_file_has_none() {
        let mut file = tempfile::tempfile().unwrap();
        // SAFETY: the file is ours alone, and is written only while it is not mapped.
        assert!(unsafe { MappedFile::new(&file) }.is_err());
        let bytes = b"odd".repeat(5000);
        file.write_all(&bytes).unwrap();
        // SAFETY: as above.
        assert_eq!(*unsafe { MappedFile::new(&file) }.unwrap(), bytes);
    }
}
