// The seat's expected final place through the game. It falls at a mistake; the rest is luck.

// `x` is in hands from the start, and `spent` is the cost of the decisions before this one.
function courseOf(review, seat) {
  let spent = 0;
  return review.hands.flatMap(({ steps }, hand) =>
    steps.flatMap(({ readings }, step) => {
      const decision = readings[seat]?.decision;
      if (!decision || decision.cost === null) return [];
      const { cost, candidates } = decision;
      spent += cost;
      return [{ hand, step, x: hand + step / steps.length, before: candidates[0].placement, cost, spent: spent - cost }];
    }),
  );
}

function drawCourse(review, view, listed, go) {
  const account = review.summary.seats[view.seat].placement;
  if (!account) return fill("course");
  const course = courseOf(review, view.seat);
  const count = review.hands.length;
  // A hand's result shows where it ends, though it is first valued at the next decision.
  const corners = course.flatMap((point, at) => {
    const { x, hand, before, cost, spent } = point;
    const arrival = hand > course[at - 1]?.hand ? [[hand - 0.02, course[at - 1].before + course[at - 1].cost, spent], [hand, before, spent]] : [];
    return [...arrival, [x, before, spent], [x, before + cost, spent + cost]];
  });
  corners.push([count - 0.02, corners.at(-1)[1], account.cost], [count, account.end, account.cost]);
  const across = (x) => ((100 * x) / count).toFixed(2);
  const down = (place) => ((100 * (Math.max(place, 1) - 1)) / 3).toFixed(2);
  const actual = corners.map(([x, place]) => `${across(x)},${down(place)}`);
  const flawless = corners.map(([x, place, spent]) => `${across(x)},${down(place - spent)}`);
  const blame = !review.self_review;

  const seek = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distance = ({ x }) => Math.abs(x - (count * (clientX - left)) / width);
    const { hand, step } = course.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    go({ hand, step });
  };
  const dot = ({ hand, step, cost }) => {
    const { x, before } = course.find((point) => point.hand === hand && point.step === step);
    const label = `${review.hands[hand].name}: costs ${places(cost)}`;
    const onclick = (event) => {
      event.stopPropagation();
      go({ hand, step });
    };
    const style = `left:${across(x)}%;top:${down(before + cost)}%;--size:${Math.min(8 + 30 * cost, 16)}px`;
    return html("button", { class: ["dot", sizeOf(cost, review)], style, title: label, "aria-label": label, tabindex: -1, onclick });
  };
  const now = view.hand + view.step / review.hands[view.hand].steps.length;
  const change = (amount) => `${amount < 0 ? "gave" : "took"} ${places(Math.abs(amount))}`;
  fill(
    "course",
    div(
      "account",
      html("h2", {}, `Expected place ${account.start.toFixed(2)} → ${review.final_scores ? account.end : account.end.toFixed(2)}`),
      blame && html("p", { class: "spent" }, "Decisions cost ", html("b", {}, places(account.cost))),
      blame && html("p", { class: "luck" }, "Luck alone ", html("b", {}, change(account.luck))),
    ),
    html(
      "div",
      { class: "plot", onclick: seek },
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": "Expected place, and where luck alone would have put it" },
        svg("path", { class: "grid", d: [1, 2, 3, 4].map((place) => `M0 ${down(place)}H100`).join("") + review.hands.map((_, hand) => `M${across(hand)} 0V100`).join("") }),
        blame && svg("polygon", { points: [...actual, ...flawless.toReversed()].join(" ") }),
        blame && svg("polyline", { class: "flawless", points: flawless.join(" ") }),
        svg("polyline", { class: "actual", points: actual.join(" ") }),
        svg("path", { class: "now", d: `M${across(now)} -4V104` }),
      ),
      ["1st", "2nd", "3rd", "4th"].map((place, at) => html("span", { class: "place", style: `top:${down(at + 1)}%` }, place)),
      div("rounds", review.hands.map(({ name }) => span("", name.replace(/^(.)\w+ (\d).*/, "$1$2")))),
      listed.toSorted((a, b) => a.cost - b.cost).map(dot),
    ),
  );
}
