fn main() -> std::process::ExitCode {
    cutline::main()
}
