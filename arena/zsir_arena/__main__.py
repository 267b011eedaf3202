from zsir_arena.cli import main

main()
