function warn(names: string[]): void {
  console.warn(
    `ChainCaps will not run these tools: ${names.join(", ")}. Give each a manifest in the policy. ` +
      "One that runs at the provider also needs the option providerTools.",
  );
}

/** Makes a function that reports once each tool that will never run. */
export function reporterOfUnguarded(onUnguarded = warn, reported = new Set<string>()) {
  return (names: readonly string[]): void => {
    const news = [...new Set(names)].filter((name) => !reported.has(name));
    for (const name of news) reported.add(name);
    if (news.length > 0) onUnguarded(news);
  };
}
