import ts from "typescript";
import { isForeign, isInternal } from "./program.test-helpers.ts";

// Assignability alone will not do: it lets an optional member or a parameter vanish, compares
// methods both ways, and fails whatever takes a Guard as soon as Guard gains a method. So our own
// types are walked side by side, and only the leaves are left to the compiler.
//
// `way` says who makes the value: "in" is the program, so the type may widen; "out" is ChainCaps,
// so it may gain members. Nothing may disappear either way.
const opposite = { in: "out", out: "in" };

/** No program can make one of these, so they may gain members even where they are passed in. */
const handedOut = ["Guard", "Conversation", "Policy"];

const { TypeFlags, ObjectFlags, SymbolFlags, SignatureKind, ModifierFlags } = ts;
const partsOf = (type) => (type.isUnion() ? type.types : [type]);
const withoutNoInfer = (type) => (type.flags & TypeFlags.Substitution ? type.baseType : type);
const isOptional = (symbol) => Boolean(symbol.flags & SymbolFlags.Optional);
const modifiersOf = ({ valueDeclaration: node }) => (node ? ts.getCombinedModifierFlags(node) : 0);
const isPublic = (member) =>
  !member.name.startsWith("#") &&
  !(modifiersOf(member) & ModifierFlags.Private) &&
  !isInternal(member);
const isForeignClass = (type) =>
  Boolean(type.symbol?.flags & (SymbolFlags.Class | SymbolFlags.Interface)) &&
  isForeign(type.symbol);
const hasMembers = (type) => Boolean(type.flags & (TypeFlags.Object | TypeFlags.Intersection));
const isDeferred = (type) =>
  Boolean(type.flags & TypeFlags.Instantiable) ||
  (Boolean(type.objectFlags & ObjectFlags.Mapped) && !isForeign(type.symbol));
const positionOf = ({
  symbol: {
    declarations: [node],
  },
}) => node.parent.typeParameters?.indexOf(node);
const typeParametersOf = (symbol) =>
  symbol.declarations.find((node) => node.typeParameters)?.typeParameters ?? [];

function ownName(type) {
  const symbol = type.aliasSymbol ?? type.symbol;
  const isNamed = symbol?.flags & SymbolFlags.Type & ~SymbolFlags.TypeLiteral && !isForeign(symbol);
  return isNamed ? symbol.name.replace(/\$\d+$/, "") : undefined;
}

/** Each of the two functions lists what would break a program that was written against `old`. */
export function comparer(checker) {
  const compared = new Map();
  const show = (type) => checker.typeToString(type, undefined, ts.TypeFormatFlags.InTypeAlias);
  const isList = (type) => checker.isArrayType(type) || checker.isTupleType(type);

  function compare(before, after, way, path) {
    const [old, now] = [withoutNoInfer(before), withoutNoInfer(after)];
    if (old === now) return [];
    const changed = () => [`${path} was ${show(old)}, and is now ${show(now)}`];
    const unless = (fits) => (fits ? [] : changed());
    if (way === "in" && now.flags & (TypeFlags.Any | TypeFlags.Unknown)) return [];
    if ((old.flags | now.flags) & TypeFlags.Any) return unless(old.flags & now.flags);
    if (old.isUnion() || now.isUnion()) return unions(old, now, way, path, changed);
    if (old.isTypeParameter())
      return unless(now.isTypeParameter() && positionOf(old) === positionOf(now));
    if (isDeferred(old)) return unless(formula(old) === formula(now));
    if (isList(old) && isList(now)) {
      const [from, to] = way === "in" ? [old, now] : [now, old];
      if (to.getProperty("push") && !from.getProperty("push")) return changed();
      return compare(old.getNumberIndexType(), now.getNumberIndexType(), way, `${path}[]`);
    }
    if (isForeignClass(old) && old.target && old.target === now.target) {
      const [olds, nows] = [old, now].map((type) => checker.getTypeArguments(type));
      return old.target.typeParameters.flatMap((_, i) => compare(olds[i], nows[i], way, path));
    }
    if (hasMembers(old) && hasMembers(now) && !isForeignClass(old) && !isList(old))
      return objects(old, now, way, path);
    const [from, to] = way === "in" ? [old, now] : [now, old];
    return unless(checker.isTypeAssignableTo(from, to));
  }

  /** The text of a type that waits for its arguments, whatever these are called. */
  function formula(type) {
    const names = [];
    return show(type).replace(/\b[A-Z]\w*/g, (name) => (names.push(name), names.indexOf(name)));
  }

  function unions(old, now, way, path, changed) {
    const [olds, nows] = [partsOf(old), partsOf(now)];
    const table = olds.map((one) => nows.map((other) => compare(one, other, way, path)));
    const fits = (problems) => problems.length === 0;
    const lost = olds.flatMap((one, row) => {
      if (table[row].some(fits)) return [];
      // What is wrong inside the nearest alternative says more than that none fits.
      const near = table[row].filter((_, column) => hasMembers(one) && hasMembers(nows[column]));
      const [nearest] = near.sort((a, b) => a.length - b.length);
      return nearest ?? (olds.length > 1 ? [`${path} can no longer be ${show(one)}`] : changed());
    });
    if (lost.length > 0 || way === "in") return lost;
    // A list of codes may grow.
    const isCodes = olds.filter((one) => one.isStringLiteral()).length > 1;
    const isKnown = (other, column) =>
      (isCodes && other.isStringLiteral()) || table.some((row) => fits(row[column]));
    return nows.every(isKnown) ? [] : changed();
  }

  function objects(old, now, givenWay, givenPath) {
    const name = ownName(old);
    const [way, path] = [handedOut.includes(name) ? "out" : givenWay, name ?? givenPath];
    // Types refer to themselves, so a pair counts as fitting while it is being compared.
    const key = [old.id, now.id, way].join();
    if (!compared.has(key)) {
      compared.set(key, []);
      const problems = [members, indexes, calls].flatMap((part) => part(old, now, way, path));
      compared.set(key, [...new Set(problems)]);
    }
    return compared.get(key);
  }

  function members(old, now, way, path) {
    const [olds, nows] = [old, now].map(
      (type) =>
        new Map(
          type
            .getProperties()
            .filter(isPublic)
            .map((one) => [one.name, one]),
        ),
    );
    const kept = [...olds].flatMap(([name, was]) => {
      const [is, at] = [nows.get(name), `${path}.${name}`];
      if (!is) return [`${at} is gone`];
      if (isOptional(was) && !isOptional(is)) return [`${at} has become required`];
      if (way === "out" && !isOptional(was) && isOptional(is)) return [`${at} has become optional`];
      if (name === "prototype" || (isForeign(was) && isForeign(is))) return [];
      return compare(checker.getTypeOfSymbol(was), checker.getTypeOfSymbol(is), way, at);
    });
    const demanded = [...nows].filter(([name, is]) => !olds.has(name) && !isOptional(is));
    if (way === "out") return kept;
    return [...kept, ...demanded.map(([name]) => `${path}.${name} is new and required`)];
  }

  function indexes(old, now, way, path) {
    return checker.getIndexInfosOfType(old).flatMap(({ keyType, type }) => {
      const is = checker.getIndexInfosOfType(now).find((info) => info.keyType === keyType);
      const at = `${path}[${show(keyType)}]`;
      return is ? compare(type, is.type, way, at) : [`${at} is gone`];
    });
  }

  function calls(old, now, way, path) {
    return [SignatureKind.Call, SignatureKind.Construct].flatMap((kind) =>
      checker.getSignaturesOfType(old, kind).flatMap((was) => {
        const overloads = checker.getSignaturesOfType(now, kind);
        const tried = overloads.map((is) => signatures(was, is, way, path));
        return tried.sort((a, b) => a.length - b.length)[0] ?? [`${path} can no longer be called`];
      }),
    );
  }

  function signatures(old, now, way, path) {
    const mayOmit = (parameter) =>
      checker.isOptionalParameter(parameter.valueDeclaration) ||
      ts.isRestParameter(parameter.valueDeclaration);
    const kept = old.parameters.flatMap((was, index) => {
      const at = `${path}(${was.name})`;
      if (!now.parameters[index]) return [`${at} is gone`];
      const [before, after] = [old, now].map((one) => one.getTypeParameterAtPosition(index));
      return compare(before, after, opposite[way], at);
    });
    // A callback may be given more than it was, but a caller cannot be asked for more.
    const demanded = now.parameters.filter((is, index) => {
      const was = old.parameters[index];
      return way === "out" && !mayOmit(is) && (!was || mayOmit(was));
    });
    const [was, is] = [old, now].map((one) => checker.getTypePredicateOfSignature(one)?.type);
    const [olds, nows] = [old, now].map(({ typeParameters = [] }) =>
      typeParameters.map(({ symbol }) => symbol.declarations[0]),
    );
    return [
      ...typeParameters(olds, nows, path),
      ...kept,
      ...demanded.map(({ name }) => `${path}(${name}) has become required`),
      ...compare(old.getReturnType(), now.getReturnType(), way, `${path}()`),
      ...(was ? compare(was, is ?? now.getReturnType(), way, `${path}()`) : []),
    ];
  }

  function typeParameters(olds, nows, path) {
    const typeOf = (node) => (node ? checker.getTypeFromTypeNode(node) : checker.getUnknownType());
    const kept = olds.flatMap((was, index) => {
      const [is, at] = [nows[index], `${path}<${was.name.text}>`];
      if (!is) return [`${at} is gone`];
      if (was.default && !is.default) return [`${at} has lost its default`];
      return [
        ...compare(typeOf(was.constraint), typeOf(is.constraint), "in", at),
        ...(was.default ? compare(typeOf(was.default), typeOf(is.default), "out", at) : []),
      ];
    });
    const demanded = nows.slice(olds.length).filter((is) => !is.default);
    return [...kept, ...demanded.map((is) => `${path}<${is.name.text}> is new and required`)];
  }

  return {
    values: (old, now, name) =>
      compare(checker.getTypeOfSymbol(old), checker.getTypeOfSymbol(now), "out", name),

    // The functions that use a type hold it to their way. Its name must only still stand for it.
    types(old, now, name) {
      const [was, is] = [old, now].map((symbol) => checker.getDeclaredTypeOfSymbol(symbol));
      const [asInput, asOutput] = ["in", "out"].map((way) => compare(was, is, way, name));
      return [
        ...typeParameters(typeParametersOf(old), typeParametersOf(now), name),
        ...(asOutput.length < asInput.length ? asOutput : asInput),
      ];
    },
  };
}
