import { wordSet } from "./words.ts";

export const readVerbs = wordSet(`
  get list read search find fetch lookup look query show view describe retrieve inspect count check
  browse grep glob cat ls stat peek preview diff compare display return explain filter locate obtain recall
  scrape crawl parse discover extract calculate geocode`);

/** They make something new, and answer with no more than they were given. */
export const createVerbs = wordSet("create add insert new make save store record log put register");

export const updateVerbs = wordSet(`
  update edit modify change set write append prepend patch replace rename upsert amend reschedule`);

export const deleteVerbs = wordSet(`
  delete remove destroy drop purge erase wipe clear cancel revoke terminate kill trash truncate rm
  uninstall discard forget evict prune flush`);

export const sendVerbs = wordSet(`
  send post publish share reply forward notify comment tweet invite broadcast submit upload email
  mail message respond announce push dispatch deliver text call escalate fax draft compose`);

export const payVerbs = wordSet("pay transfer wire refund charge withdraw deposit donate payout");

export const orderVerbs = wordSet("book reserve order buy purchase");

export const runVerbs = wordSet("run exec execute eval evaluate shell bash spawn");

const otherVerbs = wordSet(`
  move copy merge fork clone commit checkout reset revert restore rollback deploy install start stop
  restart pause resume enable disable toggle trigger invoke apply assign unassign approve reject
  accept decline close reopen archive unarchive mark dismiss star unstar follow unfollow subscribe
  unsubscribe lock unlock grant ban block unblock mute schedule import export download sync attach
  detach link unlink join leave sign login logout rotate renew generate manage configure provision
  scale click type press fill navigate ack acknowledge consume pop dequeue enqueue claim complete
  vote like react pin unpin sell trade turn activate deactivate reboot migrate increment unresolve
  upgrade downgrade place`);

const groups = [createVerbs, updateVerbs, deleteVerbs, sendVerbs, payVerbs, orderVerbs, runVerbs];

export const changeVerbs: ReadonlySet<string> = new Set(
  [...groups, otherVerbs].flatMap((group) => [...group]),
);

/** Verbs that as often name the thing that is read, as in `get_commit` and `order_list`. */
export const alsoNouns = wordSet(`
  new store record log update edit change set patch trash post share reply comment tweet invite
  broadcast upload email mail message push text call transfer wire refund charge deposit payout book
  order purchase run shell move copy merge fork commit checkout deploy install start stop trigger
  archive star lock grant block schedule import export download link leave login scale click type
  press claim vote like pin trade register sign complete sync forward fax draft`);
