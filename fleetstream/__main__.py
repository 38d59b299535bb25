from fleetstream.cli import main

main()
