// Makes majiang-ai cheaper without changing a decision, by remembering its own shanten results.
//
// The library's shanten depends on a suit only through a few numbers: the best splits into sets
// and partial sets, with and without each pair, and the counts for seven pairs and thirteen
// orphans. Suits that agree on those form a class, and hands of the same classes share a result.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { Util } = require("@kobalab/majiang-core");

// The split of one suit is private to the library, so its file is evaluated once more to reach it.
const folder = path.dirname(require.resolve("@kobalab/majiang-core"));
const source = fs.readFileSync(path.join(folder, "xiangting.js"), "utf8");
const split = new Function("module", `${source}\nreturn mianzi;`)({});

const MAX_HANDS = 2_000_000;

// Index 0 of a suit counts its red fives, which shanten ignores.
function suitTraits(counts) {
  const withoutPair = new Set();
  for (let rank = 1; rank <= 9; rank++) {
    if (counts[rank] < 2) continue;
    withoutPair.add(JSON.stringify(split(counts.with(rank, counts[rank] - 2))));
  }
  const capped = counts.slice(1).map((count) => Math.min(count, 2));
  const terminals = [capped[0], capped[8]].sort();
  return [split([...counts]), [...withoutPair].sort(), terminals, capped.sort()];
}

const honourTraits = (counts) => counts.slice(1).sort();

function classifier(traitsOf) {
  const known = new Int16Array(5 ** 9).fill(-1);
  const classes = new Map();
  return (counts) => {
    let key = 0;
    for (let rank = 1; rank < counts.length; rank++) key = key * 5 + counts[rank];
    if (known[key] < 0) {
      const traits = JSON.stringify(traitsOf(counts));
      if (!classes.has(traits)) classes.set(traits, classes.size);
      known[key] = classes.get(traits);
    }
    return known[key];
  };
}

exports.install = () => {
  const { xiangting, tingpai } = Util;
  const suitClass = classifier(suitTraits);
  const honourClass = classifier(honourTraits);
  let results = new Map();
  let size = 0;

  Util.xiangting = (hand) => {
    const { m, p, s, z } = hand._bingpai;
    const justCalled = hand._zimo?.length > 2 ? 1 : 0;
    const first = (suitClass(m) << 15) | suitClass(p);
    const rest = (suitClass(s) << 15) | (honourClass(z) << 4) | (hand._fulou.length << 1) | justCalled;
    if (size > MAX_HANDS) [results, size] = [new Map(), 0];
    let known = results.get(first);
    if (!known) results.set(first, (known = new Map()));
    let result = known.get(rest);
    if (result === undefined) {
      known.set(rest, (result = xiangting(hand)));
      size++;
    }
    return result;
  };
  Util.tingpai = (hand, shanten = Util.xiangting) => tingpai(hand, shanten);
};
