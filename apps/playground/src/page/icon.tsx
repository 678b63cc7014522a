const paths = {
  play: "M5 3.2v9.6L12.8 8z",
  shield:
    "M8 1.7l5.2 2v4c0 3.1-2.1 5.4-5.2 6.6C4.9 13.1 2.8 10.8 2.8 7.7v-4zM5.8 8l1.6 1.6 2.9-3.1",
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3.2m0 1.9v.1",
  check: "M3 8.5l3.2 3.2L13 4.7",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2zv12m1.4-11.6v11.2M10.8 3v10m1.4-9v8",
};

export function Icon({ name }: { name: keyof typeof paths }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
