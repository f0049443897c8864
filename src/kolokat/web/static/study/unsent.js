// An annotator's labels that the workbench has not got yet. They stay in the browser, so that a closed page loses none.

export class Unsent {
  /** `who` names the project, study and annotator, so that their next link finds these too. */
  constructor(who) {
    this.who = who;
  }

  /** `earlier` lists the labels that this one may replace. Gives a function that forgets this one. */
  keep({ id, term, label, earlier }) {
    const name = `unsent ${location.pathname} ${id}`;
    localStorage.setItem(name, JSON.stringify({ who: this.who, id, term, label, earlier }));
    return () => localStorage.removeItem(name);
  }

  /** Takes out each [item, label] of an earlier visit. A label that was given elsewhere since then stands. */
  take(items) {
    return Object.entries(localStorage).flatMap(([name, value]) => {
      if (!name.startsWith("unsent ")) return [];
      const { who, id, term, label, earlier } = JSON.parse(value);
      if (who !== this.who && !name.startsWith(`unsent ${location.pathname} `)) return [];
      localStorage.removeItem(name);
      const item = items.find((each) => each.id === id && each.term === term);
      return item && earlier.includes(item.label) ? [[item, label]] : [];
    });
  }
}
