/** Dropped files in the browser's database, which unlike a page's variables outlasts a reload. */

/** @import {Dropped} from "./files.js" */

/** Nothing tells that a tab has closed, so its files go once this many newer drops have come. */
const KEPT_DROPS = 8;
const STORE = "drops";

/**
 * @template Result
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest<Result>} ask
 * @returns {Promise<Result>} once the transaction is complete
 */
function transact(mode, ask) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("deferd");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { autoIncrement: true });
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, mode), request = ask(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/**
 * @param {Dropped} dropped
 * @returns {Promise<number>} the key to load them by
 */
export async function storeDrop(dropped) {
  const key = Number(await transact("readwrite", (store) => store.add(dropped)));
  await transact("readwrite", (store) => store.delete(IDBKeyRange.upperBound(key - KEPT_DROPS)));
  return key;
}

/** @type {(key: number) => Promise<Dropped | undefined>} */
export const loadDrop = (key) => transact("readonly", (store) => store.get(key));
