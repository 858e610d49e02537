declare module "jstat" {
  const jStat: { studentt: { inv(probability: number, freedom: number): number } };
  export default jStat;
}
