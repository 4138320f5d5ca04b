import { language, translating } from "@/features/people/enduser/model/words";
import { useStore } from "@/shared/lib/store";

export const usePortalWords = translating({
  Project: "Proyek",
  Progress: "Progres",
  Updates: "Pembaruan",
  Chats: "Obrolan",
  "Reconnecting…": "Menyambung ulang…",
  "No project yet": "Belum ada proyek",
  "Ask the team to share one with you.": "Minta tim untuk membagikannya kepada Anda.",
  "{} of {} done": "{} dari {} selesai",
  "In progress": "Dikerjakan",
  Planned: "Direncanakan",
  Done: "Selesai",
  "Technical work": "Pekerjaan teknis",
  "No work to show yet": "Belum ada pekerjaan",
  "No updates yet": "Belum ada pembaruan",
  "Release notes will appear here.": "Catatan rilis akan tampil di sini.",
  "Show more": "Tampilkan lagi",
  Question: "Pertanyaan",
  Brainstorm: "Curah gagasan",
  "Ask a question": "Ajukan pertanyaan",
  "Brainstorm an idea": "Bahas sebuah ide",
  "Get a direct answer about the project.": "Dapatkan jawaban langsung tentang proyek ini.",
  "Think it through, then send it to the team.": "Matangkan, lalu kirim ke tim.",
  "{} of {} left this month": "Sisa {} dari {} bulan ini",
  "None left until {}": "Habis sampai {}",
  "Not offered for this project": "Tidak tersedia untuk proyek ini",
  "An AI answers, and can be wrong. The team can read this chat.":
    "Yang menjawab adalah AI, dan bisa keliru. Tim dapat membaca obrolan ini.",
  Conversation: "Percakapan",
  Back: "Kembali",
  Message: "Pesan",
  Send: "Kirim",
  "Send to the team": "Kirim ke tim",
  "This ends the brainstorm. It is written up as a draft, which you and the team can read.":
    "Curah gagasan ini akan berakhir dan ditulis sebagai draf, yang dapat dibaca Anda dan tim.",
  "Not yet": "Nanti dulu",
  "Thinking…": "Sedang berpikir…",
  "Writing the draft…": "Sedang menulis draf…",
  "That answer cannot be shown here. Ask in another way, or ask the team.":
    "Jawaban itu tidak dapat ditampilkan. Tanyakan dengan cara lain, atau hubungi tim.",
  "There is no answer just now. Please try again in a while.":
    "Belum ada jawaban saat ini. Silakan coba lagi nanti.",
  "This chat takes no more messages.": "Obrolan ini tidak menerima pesan lagi.",
  "With the team": "Sudah dikirim",
  Accepted: "Diterima",
  Declined: "Ditolak",
});

/** A day, or the day of a time, in the client's language. */
export function useDate(): (time: string) => string {
  const locale = useStore(language);
  return (time) =>
    new Date(time.includes("T") ? time : `${time}T12:00`).toLocaleDateString(locale, {
      dateStyle: "medium",
    });
}
