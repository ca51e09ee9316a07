"use client";

import clsx from "clsx";
import { Tabs as RadixTabs, ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";

interface TabsProps {
  /** Names the tab list for a screen reader. */
  label: string;
  /** Only the chosen tab's content is mounted. */
  tabs: { value: string; label: ReactNode; content: ReactNode }[];
  defaultValue?: string;
  value?: string;
  onValueChange?: (value: string) => void;
  className?: string;
}

export function Tabs({ label, tabs, defaultValue = tabs[0]?.value, ...rest }: TabsProps): ReactNode {
  return (
    <RadixTabs.Root defaultValue={defaultValue} {...rest}>
      <RadixTabs.List aria-label={label} className="flex flex-wrap gap-1 border-b">
        {tabs.map((tab) => (
          <RadixTabs.Trigger
            key={tab.value}
            value={tab.value}
            className={clsx(
              "-mb-px flex h-9 items-center gap-1.5 border-b-2 border-transparent px-2.5 font-medium text-muted",
              "-outline-offset-2 hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink",
            )}
          >
            {tab.label}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      {tabs.map((tab) => (
        <RadixTabs.Content key={tab.value} value={tab.value} className="pt-3">
          {tab.content}
        </RadixTabs.Content>
      ))}
    </RadixTabs.Root>
  );
}

interface SegmentedProps<Value extends string> {
  label: string;
  options: readonly { value: Value; label: ReactNode }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A choice of one among a few, such as side by side or inline. Each option has the role `radio`. */
export function Segmented<Value extends string>({ label, options, value, onChange }: SegmentedProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      // Pressing the chosen option again reports "", and must leave it chosen.
      onValueChange={(chosen: Value | "") => chosen !== "" && onChange(chosen)}
      className="inline-flex shrink-0 rounded-md bg-subtle p-0.5"
    >
      {options.map((option) => (
        <ToggleGroup.Item
          key={option.value}
          value={option.value}
          className={clsx(
            "flex h-6 items-center gap-1 rounded px-2 text-xs font-medium text-muted hover:text-ink",
            "data-[state=on]:bg-surface data-[state=on]:text-ink data-[state=on]:shadow-xs",
          )}
        >
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
