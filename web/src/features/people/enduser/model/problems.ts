/** Errors as an end user reads them. The server words its own in English, for programmers. */

import { INDONESIAN } from "./indonesian";
import type { Language } from "./words";

type Both = [english: string, indonesian: string];

const BY_CODE: Record<string, Both | undefined> = {
  unreachable: [
    "Cannot reach the server. Check your connection.",
    "Server tidak dapat dihubungi. Periksa koneksi Anda.",
  ],
  bad_login: ["The email or the password is wrong.", "Email atau kata sandi salah."],
  bad_password: ["The current password is wrong.", "Kata sandi saat ini salah."],
  quota_used: [
    "This month's chats of that kind are used up.",
    "Jatah obrolan jenis itu untuk bulan ini sudah habis.",
  ],
  chat_unavailable: [
    "Chats are not available now. Tell the team.",
    "Obrolan sedang tidak tersedia. Beri tahu tim kami.",
  ],
  chat_not_found: ["There is no such chat.", "Obrolan itu tidak ada."],
  chat_busy: ["Wait for the answer first.", "Tunggu jawabannya dulu."],
  no_draft: [
    "No draft could be written. The team can read this chat: ask them.",
    "Draf tidak dapat dibuat. Tim dapat membaca obrolan ini: hubungi mereka.",
  ],
  too_many_requests: [
    "Too many attempts. Wait a minute.",
    "Terlalu banyak percobaan. Tunggu satu menit.",
  ],
  rate_limited: [
    "You have reached the limit. Try again later.",
    "Anda mencapai batas. Coba lagi nanti.",
  ],
  already_received: [
    "This arrived before. Look whether it is there before you send it again.",
    "Ini sudah pernah diterima. Periksa dulu sebelum mengirimnya lagi.",
  ],
  key_reused: [
    "What you sent before did arrive. Send this again if you want both.",
    "Kiriman Anda sebelumnya sudah diterima. Kirim ini lagi jika Anda ingin keduanya.",
  ],
  duplicate: ["This job is on the list already.", "Lowongan ini sudah ada di daftar."],
  unsupported_file: [
    "Choose a PDF, DOC, DOCX, JPG or PNG file.",
    "Pilih berkas PDF, DOC, DOCX, JPG, atau PNG.",
  ],
  large_upload: ["The file is larger than 10 MB.", "Berkas lebih besar dari 10 MB."],
  agent_busy: ["The assistant is still working.", "Asisten masih bekerja."],
  agent_unreachable: [
    "The assistant cannot be reached. Try again in a few minutes.",
    "Asisten tidak dapat dihubungi. Coba lagi beberapa menit lagi.",
  ],
  agent_overloaded: [
    "The assistant is busy with other work. Try again in a few minutes.",
    "Asisten sedang sibuk. Coba lagi beberapa menit lagi.",
  ],
  not_queued: ["This job has left the queue.", "Lowongan ini sudah keluar dari antrean."],
  agent_unauthorized: [
    "The assistant is not set up correctly. Tell your administrator.",
    "Pengaturan asisten belum benar. Beri tahu administrator Anda.",
  ],
  agent_error: [
    "The assistant could not answer. Try again.",
    "Asisten tidak dapat menjawab. Coba lagi.",
  ],
  agent_disconnected: [
    "The connection broke before the answer was done.",
    "Koneksi terputus sebelum jawaban selesai.",
  ],
  agent_timeout: ["The assistant took too long.", "Asisten terlalu lama."],
  agent_interrupted: [
    "The server restarted before the answer was done.",
    "Server dimulai ulang sebelum jawaban selesai.",
  ],
  agent_reply_too_long: [
    "The answer was too long, and was cut off.",
    "Jawaban terlalu panjang dan terpotong.",
  ],
  agent_not_provisioned: [
    "You have no assistant yet. Ask your administrator.",
    "Anda belum punya asisten. Hubungi administrator Anda.",
  ],
  vnc_not_configured: [
    "No remote screen is set up for you. Ask your administrator.",
    "Layar jarak jauh belum disiapkan untuk Anda. Hubungi administrator Anda.",
  ],
  unauthenticated: ["Sign in again.", "Silakan masuk lagi."],
  chat_full: ["This chat takes no more messages.", "Obrolan ini tidak menerima pesan lagi."],
  chat_over: [
    "This brainstorm has gone to the team. Start another.",
    "Curah gagasan ini sudah dikirim ke tim. Mulailah yang baru.",
  ],
};

/** Refusals of bad input share one code, so these go by the server's words. */
const BY_WORDS: [RegExp, ...Both][] = [
  [
    /^job_url: /,
    "The link must start with https:// and have no spaces.",
    "Tautan harus diawali https:// dan tanpa spasi.",
  ],
  [/^It has no job_url/, "It has no link.", "Tautannya kosong."],
  [
    /^(\w+\.)*?(?<field>[a-z_]+)(\.\d+)? is too long: the limit is (?<n>[\d,]+) characters/,
    "{field}: at most {n} characters.",
    "{field}: maksimal {n} karakter.",
  ],
  [
    /^(\w+\.)*(?<field>\w+) is too long: the limit is (?<n>[\d,]+) items/,
    "{field}: at most {n} entries.",
    "{field}: maksimal {n} isian.",
  ],
  [/^profile\.salary_min: /, "Check the lowest salary.", "Periksa angka gaji minimum."],
  [
    /^The file needs a header/,
    "The file needs a header with a column called job_url.",
    "Berkas harus punya baris judul dengan kolom job_url.",
  ],
  [
    /^Line (?<n>\d+) has two columns for (?<column>\w+)/,
    "Line {n} has two columns for {column}. Remove one.",
    "Baris {n} punya dua kolom untuk {column}. Hapus salah satu.",
  ],
  [
    /^Line (?<n>\d+) is not valid CSV/,
    "Line {n} is not valid CSV. Check its quotes.",
    "Baris {n} bukan CSV yang sah. Periksa tanda kutipnya.",
  ],
  [
    /^It has more cells than the header/,
    "It has more cells than the header. Put its text in quotes.",
    "Selnya lebih banyak daripada baris judul. Apit teksnya dengan tanda kutip.",
  ],
  [
    /^The limit is (?<n>[\d,]+) jobs in a file/,
    "The limit is {n} jobs in a file. Split it.",
    "Maksimal {n} lowongan per berkas. Bagilah berkasnya.",
  ],
  [
    /too large: the limit is (?<n>\d+) MiB/,
    "The file is larger than {n} MB.",
    "Berkas lebih besar dari {n} MB.",
  ],
  [
    /^The file is not UTF-8/,
    "The file is not UTF-8 text. Save it as “CSV UTF-8”.",
    "Berkas ini bukan teks UTF-8. Simpan sebagai “CSV UTF-8”.",
  ],
];

const LABELS: Record<string, keyof typeof INDONESIAN | undefined> = {
  message: "Message",
  text: "Message",
  password: "Password",
  job_url: "Link",
  job_title: "Position",
  company: "Company",
  keywords: "Keywords",
  level: "Level",
  levels: "Other levels",
  city: "City",
  province: "Province",
  work_type: "Type of work",
  exclude_companies: "Companies to avoid",
};

export function explain(
  error: { code?: string; message: string; said?: string },
  language: Language,
): string {
  const isEnglish = language === "en";
  const known = BY_CODE[error.code ?? ""];
  if (known) return known[isEnglish ? 0 : 1];
  for (const [pattern, english, indonesian] of BY_WORDS) {
    const found = pattern.exec(error.said ?? error.message);
    if (!found) continue;
    return (isEnglish ? english : indonesian).replace(/\{(\w+)\}/g, (_, name: string) => {
      const value = found.groups?.[name] ?? "";
      const label = name === "field" && LABELS[value];
      if (label) return isEnglish ? label : INDONESIAN[label];
      return isEnglish ? value : value.replaceAll(",", ".");
    });
  }
  if (isEnglish) return error.message;
  // The cause stays, for whoever is asked to help.
  const lead = error.code === "invalid_input" ? "Periksa isian Anda." : "Terjadi kesalahan.";
  return `${lead} (${error.message})`;
}
