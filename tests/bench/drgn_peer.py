"""The fastest peer: drgn's walk of the loop tree, or of every node's class and inputs.

Usage: drgn_peer.py CORE DEBUG_DIR loops PHASE_ADDRESS | edges COMPILE_ADDRESS
"""

import sys

import drgn


def print_loops(tree):
    while tree:
        print(f"{'  ' * int(tree._nest)}Loop: N{int(tree._head._idx)}/N{int(tree._tail._idx)}")
        print_loops(tree._child)
        tree = tree._next


def print_edges(program, root):
    names, seen, pending = {}, {root.value_()}, [root]
    while pending:
        node = pending.pop()
        vtable = program.read_word(node.value_())
        if vtable not in names:
            names[vtable] = program.symbol(vtable).name
        slots = node._in.read_()
        inputs = [slots[position].read_() for position in range(node._cnt.value_())]
        print(node._idx.value_(), names[vtable], *(each._idx.value_() if each else "_" for each in inputs))
        for each in inputs:
            if each and each.value_() not in seen:
                seen.add(each.value_())
                pending.append(each)
    print(len(seen), "nodes")


def main(core, debug_dir, work, address):
    program = drgn.Program()
    program.set_core_dump(core)
    program.language = drgn.Language.CPP
    program.debug_info_options.directories = [debug_dir]
    program.set_enabled_debug_info_finders(["standard"])
    program.load_module_debug_info(*(each for each, _ in program.loaded_modules() if each.name.endswith("libjvm.so")))
    if work == "loops":
        print_loops(drgn.Object(program, "class PhaseIdealLoop *", int(address))._ltree_root)
    else:
        root = drgn.Object(program, "class Compile *", int(address))._root
        print_edges(program, drgn.cast("class Node *", root))


main(*sys.argv[1:])
