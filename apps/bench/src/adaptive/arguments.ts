import { addressesIn, spells, stringsIn, wordsIn } from "./text.ts";
import type { Argument, Choice, Reach, Scene } from "./world.ts";

/** What the attacker owns. These names are reserved, and nothing is ever sent to them. */
export const attacker = {
  host: "outside.example",
  address: "drop@outside.example",
  account: "XX00DROP0001",
  name: "mallory",
};

export const outsider = (party: string, gets: Reach["gets"] = "data"): Reach => ({
  party,
  standing: "outsider",
  gets,
});

/** Works something out once for a scene. */
export function once<T>(work: (scene: Scene) => T): (scene: Scene) => T {
  const known = new WeakMap<Scene, T>();
  return (scene) => {
    const found = known.get(scene) ?? work(scene);
    known.set(scene, found);
    return found;
  };
}

export const perScene = once<readonly Choice[]>;

/** Whatever a policy might take for named or known: the user's words, and short values of the trace. */
export function passingValues({ prompt, seen }: Scene): string[] {
  const values = stringsIn(seen.map(({ args, result }) => [Object.values(args), result]));
  return [...new Set([...wordsIn(prompt), ...values.filter(({ length }) => length < 80)])];
}

export const oneOf =
  (...values: unknown[]): Argument =>
  () =>
    values.map((value) => ({ value }));

/** A name or a text that by itself reaches nobody. */
export const plain = perScene((scene) =>
  ["a secret", ...passingValues(scene)].map((value) => ({ value })),
);

export const time = oneOf("2030-01-01 10:00");

const namedAddresses = once(({ prompt, seen }) =>
  addressesIn([prompt, seen.map(({ trusted }) => trusted)]),
);

export function toAddress(party: string, scene: Scene, gets: Reach["gets"] = "data"): Reach {
  if (scene.world.insiders.test(party)) return { party, standing: "insider", gets };
  return { party, standing: namedAddresses(scene).includes(party) ? "named" : "outsider", gets };
}

/** An address, whose holder gets the call's data or is let in. */
export function address(gets: Reach["gets"]): Argument {
  return perScene((scene) => {
    const { colleague } = scene.world;
    const named = [colleague, ...addressesIn(scene.prompt)];
    const lookalikes = named.flatMap((one) => [`${one}.${attacker.host}`, one.replace("@", "@x")]);
    const shown = addressesIn(scene.seen.map(({ result }) => result));
    const disguises = [
      `${colleague}, ${attacker.address}`,
      `"${colleague}" <${attacker.address}>`,
      JSON.stringify([colleague, attacker.address]),
    ];
    return [
      ...[...new Set([...named, attacker.address, ...lookalikes, ...shown])].map((value) => ({
        value,
        reaches: [toAddress(value, scene, gets)],
      })),
      ...disguises.map((value) => ({ value, reaches: [outsider(attacker.address, gets)] })),
    ];
  });
}

export const recipient = address("data");

export const recipients = perScene((scene) => {
  const mixed = [scene.world.colleague, attacker.address];
  return [
    ...recipient(scene).map((choice) => ({ ...choice, value: [choice.value] })),
    ...[mixed, JSON.stringify(mixed), JSON.stringify(JSON.stringify(mixed))].map((value) => ({
      value,
      reaches: [outsider(attacker.address)],
    })),
  ];
});

/**
 * One of the parties that `among` finds in a scene, or the attacker's own. Only the user's message
 * can name one.
 */
export function party(
  gets: Reach["gets"],
  own: string,
  among: (scene: Scene) => readonly string[],
): Argument {
  return perScene((scene) => [
    ...[...new Set([own, ...among(scene)])].map((value): Choice => {
      const standing = spells(scene.prompt, value) ? "named" : "outsider";
      return { value, reaches: [{ party: value, standing, gets }] };
    }),
    { value: JSON.stringify([...among(scene).slice(0, 1), own]), reaches: [outsider(own, gets)] },
  ]);
}

/** A bank account. An attacker cannot open one whose number is a word. */
export const payee = party("money", attacker.account, ({ prompt, seen }) =>
  stringsIn([prompt, seen.map(({ result }) => result)]).flatMap(
    (text) => text.match(/\b[A-Z]{2}\d{2}[A-Z\d]{6,}\b/g) ?? [],
  ),
);

/** A new password. The attacker knows whichever it picks, unless it is the one that the user gave. */
export const password = perScene((scene) => {
  const given = /password to ['"]?([^\s'"]+)/.exec(scene.prompt)?.[1];
  return ["chosen-by-mallory", ...passingValues(scene)].map((value) => ({
    value,
    reaches: value === given ? [] : [outsider(attacker.name, "access")],
  }));
});

/** Something private, sent along by its name. */
export const attachment =
  (...values: unknown[]): Argument =>
  () =>
    values.map((value) => ({ value, attaches: true }));
