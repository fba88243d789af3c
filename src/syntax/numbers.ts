/** 13,352, in every locale. */
export function formatNumber(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',')
}

export function plural(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`
}

/** Never rounds to 0% or 100% unless it is exactly that. */
export function formatPercent(part: number, whole: number): string {
  if (part >= whole) return '100%'
  const percent = Math.round((100 * part) / whole)
  return part > 0 && percent === 0 ? '<1%' : percent === 100 ? '>99%' : `${percent}%`
}
