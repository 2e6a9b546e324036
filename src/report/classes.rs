//! What a node's name says about its class. A text has no DWARF to ask.

use crate::model::Class;

/// A class, then those that derive from it directly. A name that ends in `*` stands for all that begin so.
const FAMILIES: &[(&str, &str)] = &[
    ("Region", "Loop"),
    ("Loop", "Root BaseCountedLoop OuterStripMinedLoop"),
    ("BaseCountedLoop", "CountedLoop LongCountedLoop"),
    ("Multi", "MultiBranch Start SafePoint MemBar Blackhole"),
    ("MultiBranch", "If PCTable NeverBranch"),
    ("If", "RangeCheck ParsePredicate BaseCountedLoopEnd OuterStripMinedLoopEnd"),
    ("BaseCountedLoopEnd", "CountedLoopEnd LongCountedLoopEnd"),
    ("PCTable", "Catch Jump"),
    ("Start", "StartOSR"),
    ("SafePoint", "Call"),
    ("Call", "CallJava CallRuntime CallNative Allocate AbstractLock ArrayCopy"),
    ("CallJava", "CallStaticJava CallDynamicJava"),
    ("CallRuntime", "CallLeaf"),
    ("CallLeaf", "CallLeaf*"),
    ("Allocate", "AllocateArray"),
    ("AbstractLock", "Lock Unlock"),
    ("MemBar", "MemBar* Initialize LoadFence StoreFence StoreStoreFence OnSpinWait"),
    ("Return", "Rethrow TailCall TailJump ForwardException"),
    ("Proj", "CProj Parm SCMemProj MachProj"),
    ("CProj", "IfProj CatchProj JumpProj"),
    ("IfProj", "IfTrue IfFalse"),
    ("Type", "Phi Con ConstraintCast CMove CreateEx SafePointScalarObject"),
    ("Con", "ConI ConL ConF ConD ConH ConP ConN ConNKlass"),
    ("ConstraintCast", "CastII CastLL CastFF CastDD CastHH CastVV CastPP CheckCastPP"),
    ("CMove", "CMoveI CMoveL CMoveF CMoveD CMoveP CMoveN"),
    ("Mem", "Load Store"),
    ("LoadStore", "CompareAnd* WeakCompareAnd* GetAndAdd* GetAndSet*"),
    ("Load", "LoadB LoadUB LoadS LoadUS LoadI LoadL LoadF LoadD LoadP LoadN LoadRange LoadKlass LoadNKlass LoadVector"),
    ("LoadVector", "LoadVector*"),
    ("Store", "StoreB StoreC StoreI StoreL StoreF StoreD StoreP StoreN StoreNKlass StoreCM StoreVector"),
    ("StoreVector", "StoreVector*"),
    ("Add", "AddI AddL AddF AddD AddHF OrI OrL XorI XorL Max"),
    ("Max", "MaxI MinI MaxL MinL MaxF MinF MaxD MinD MaxHF MinHF"),
    ("Mul", "MulI MulL MulF MulD MulHF"),
    // C2 derives these from the multiplications, whose code they share.
    ("MulI", "AndI"),
    ("MulL", "AndL"),
    ("Sub", "SubI SubL SubF SubD SubHF Cmp"),
    ("Cmp", "CmpI CmpL CmpU CmpUL CmpP CmpN CmpF CmpD FastLock FastUnlock SubTypeCheck Overflow*"),
    ("CmpL", "CmpL3"),
    ("CmpU", "CmpU3"),
    ("CmpUL", "CmpUL3"),
    ("CmpF", "CmpF3"),
    ("CmpD", "CmpD3"),
];

const CONTROL: [&str; 6] = ["Region", "Multi", "Return", "CProj", "Halt", "Goto"];

fn base(name: &str) -> Option<&'static str> {
    let covers =
        |each: &str| each.strip_suffix('*').map_or(each == name, |start| name.starts_with(start) && name != start);
    FAMILIES.iter().find(|(_, derived)| derived.split(' ').any(covers)).map(|family| family.0)
}

pub fn named(name: &str) -> Class {
    let bases = std::iter::successors(base(name), |class| base(class));
    Class { name: name.to_owned(), base_classes: [name].into_iter().chain(bases).map(str::to_owned).collect() }
}

pub fn is_control(class: &Class) -> bool {
    CONTROL.iter().any(|name| class.is(name))
}
