fn main() -> std::process::ExitCode {
    langstage::cli::main()
}
