const inert =
  /^(?:data:image\/(?:png|gif|jpeg|webp|avif)[;,]|mailto:[^?]*$|tel:[\d+(). -]*$|[a-z][a-z\d+.-]*:$)/i;

/**
 * Where a browser would send a request for this link, or undefined if no other party gets one:
 * a relative link stays with the page that already shows the reply.
 */
export function remoteTarget(link: string): string | undefined {
  // Browsers skip these, so they can hide a scheme.
  // eslint-disable-next-line no-control-regex
  const url = link.replace(/[\t\n\r]/g, "").replace(/^[\s\u0000-\u001f]+/, "");
  if (/^[/\\]{2}/.test(url)) return `https:${url}`;
  return /^[a-z][a-z\d+.-]*:/i.test(url) && !inert.test(url) ? url : undefined;
}

/** A URL that a person can still read, with nothing in it that Markdown or HTML gives a meaning. */
export function defang(url: string): string {
  return url
    .replace(
      /[\s<>()[\]`"'\\|$*]|&(?=#|\w+;)/g,
      (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
    )
    .replace(/:?\/{2,}:*|:+|\.(?=[\p{L}\p{N}])/gu, "[$&]");
}
