#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    oddsmith::cli::fuzzing::native(input);
});
