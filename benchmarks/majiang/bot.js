#!/usr/bin/env -S node --min-semi-space-size=32 --max-semi-space-size=32
// @kobalab/majiang-ai as an mjai bot: a JSON array of events a line in, one answer a line out.
// With --no-cache it runs the library untouched, which decides alike and is slower.
"use strict";

const readline = require("node:readline");
const Majiang = require("@kobalab/majiang-core");
const Player = require("@kobalab/majiang-ai");

if (!process.argv.includes("--no-cache")) require("./cache").install();

// The library's other defaults are Tenhou's already.
const RULES = { ダブル役満あり: false };
const HONOURS = "ESWNPFC";
const NONE = { type: "none" };

// The library writes a tile suit first, a red five as 0 and the honours as z1-z7.
const toLibrary = (name) =>
  name.length === 1 ? `z${HONOURS.indexOf(name) + 1}` : name[1] + (name[2] ? 0 : name[0]);
const toMjai = ([suit, rank]) =>
  suit === "z" ? HONOURS[rank - 1] : rank === "0" ? `5${suit}r` : rank + suit;
const ranks = (names) => names.map((name) => toLibrary(name)[1]).sort().reverse().join("");

class Bot {
  // Seats are absolute in mjai, and counted from the dealer (as `l`) in the library.
  wind(seat) {
    return (seat + 4 - this.dealer) % 4;
  }

  answer(events) {
    let answer = NONE;
    for (const [index, event] of events.entries()) {
      // An indicator can follow the kan that is on offer.
      const decides = events.slice(index + 1).every((later) => later.type === "dora");
      if (event.type === "dora") this.tell({ kaigang: { baopai: toLibrary(event.dora_marker) } });
      else answer = this.react(event, decides);
    }
    return answer;
  }

  // Without a callback the library follows the game and spends no time deciding.
  tell(message, decides = false) {
    let reply = {};
    this.player.action(message, decides ? (given) => (reply = given ?? {}) : undefined);
    return reply;
  }

  react(event, decides) {
    if (event.type === "reach") {
      this.declaring = true;
      return event.actor === this.seat && decides ? this.riichiDiscard : NONE;
    }
    const message = this.message(event);
    return message ? this.move(this.tell(message, decides), event) : NONE;
  }

  message(event) {
    const l = this.wind(event.actor);
    switch (event.type) {
      case "start_game": {
        this.seat = event.id;
        this.player = new Player();
        const rule = Majiang.rule({ ...RULES, 場数: event.kyoku_first === 4 ? 1 : 2 });
        return { kaiju: { id: event.id, rule, title: "", player: ["", "", "", ""], qijia: 0 } };
      }
      case "start_kyoku": {
        this.dealer = event.oya;
        this.declaring = this.afterKan = false;
        const seats = [0, 1, 2, 3].map((wind) => (wind + event.oya) % 4);
        const hand = new Majiang.Shoupai(event.tehais[this.seat].map(toLibrary)).toString();
        return {
          qipai: {
            zhuangfeng: HONOURS.indexOf(event.bakaze),
            jushu: event.oya,
            changbang: event.honba,
            lizhibang: event.kyotaku,
            defen: seats.map((seat) => event.scores[seat]),
            baopai: toLibrary(event.dora_marker),
            shoupai: seats.map((seat) => (seat === this.seat ? hand : "")),
          },
        };
      }
      case "tsumo": {
        const type = this.afterKan ? "gangzimo" : "zimo";
        this.afterKan = false;
        return { [type]: { l, p: event.actor === this.seat ? toLibrary(event.pai) : "" } };
      }
      case "dahai": {
        const marks = (event.tsumogiri ? "_" : "") + (this.declaring ? "*" : "");
        this.declaring = false;
        return { dapai: { l, p: toLibrary(event.pai) + marks } };
      }
      case "chi":
      case "pon":
      case "daiminkan": {
        this.afterKan = event.type === "daiminkan";
        const [suit, rank] = toLibrary(event.pai);
        const side = " +=-"[(event.target + 4 - event.actor) % 4];
        const m = Majiang.Shoupai.valid_mianzi(suit + ranks(event.consumed) + rank + side);
        return { fulou: { l, m } };
      }
      case "ankan":
        this.afterKan = true;
        return { gang: { l, m: toLibrary(event.consumed[0])[0] + ranks(event.consumed) } };
      case "kakan": {
        this.afterKan = true;
        const [suit, rank] = toLibrary(event.pai);
        const set = suit + (rank === "0" ? "5" : rank).repeat(3);
        const melds = this.player.model.shoupai[l]._fulou;
        return { gang: { l, m: melds.find((m) => m.replace(/0/g, "5").startsWith(set)) + rank } };
      }
    }
  }

  move({ hule, daopai, dapai, fulou, gang }, event) {
    const actor = this.seat;
    const tiles = (meld, pattern) => meld.match(pattern).map((rank) => toMjai(meld[0] + rank));
    if (hule) return { type: "hora", actor, target: event.actor, pai: event.pai };
    if (daopai) return { type: "ryukyoku", actor, reason: "kyushukyuhai" };
    if (dapai) {
      const discard = { type: "dahai", actor, pai: toMjai(dapai), tsumogiri: dapai.includes("_") };
      if (!dapai.endsWith("*")) return discard;
      this.riichiDiscard = discard;
      return { type: "reach", actor };
    }
    if (gang) {
      const consumed = tiles(gang, /\d/g);
      if (/\d{4}$/.test(gang)) return { type: "ankan", actor, consumed };
      return { type: "kakan", actor, pai: consumed.pop(), consumed };
    }
    if (fulou) {
      const consumed = tiles(fulou, /\d(?![+=-])/g);
      const isSet = /^.(\d)\1\1/.test(fulou.replace(/0/g, "5"));
      const type = consumed.length === 3 ? "daiminkan" : isSet ? "pon" : "chi";
      return { type, actor, target: event.actor, pai: event.pai, consumed };
    }
    return NONE;
  }
}

const bot = new Bot();
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify(bot.answer([JSON.parse(line)].flat())));
});
