"""Compare c2scope with a debug VM's own printers at many stops of live compilations."""
