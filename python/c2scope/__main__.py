from c2scope._shell import main

main()
