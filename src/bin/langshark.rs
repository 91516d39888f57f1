fn main() -> std::process::ExitCode {
    langstage::cli::shark::main()
}
