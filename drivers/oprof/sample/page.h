/* SPDX-License-Identifier: GPL-2.0 */
/* The page behind a user address, found without the mmap lock. */
#ifndef _OPROF_SAMPLE_PAGE_H
#define _OPROF_SAMPLE_PAGE_H

#include <linux/mm.h>
#include <linux/uaccess.h>
#ifdef CONFIG_X86
#include <asm/vdso.h>
#endif

#if defined(CONFIG_MIPS) && defined(CONFIG_32BIT)
/*
 * Here get_user_pages_fast_only() finds nothing: a PTE has no bit to mark it as special,
 * and caches may alias. Neither matters to a caller that only asks whose page it is. As
 * there, a page table cannot be freed while interrupts are off.
 */
static inline struct page *oprof_get_user_page(unsigned long address)
{
	struct folio *folio;
	struct page *page;
	pte_t *slot, pte;
	pmd_t pmd;

	if (!access_ok((void __user *)address, PAGE_SIZE))
		return NULL;
	pmd = READ_ONCE(*pmd_off(current->mm, address));
	/* A huge page has flags there, and a table only its address. */
	if (!pmd_present(pmd) || offset_in_page(pmd_val(pmd)))
		return NULL;
	slot = pte_offset_kernel(&pmd, address);
	pte = ptep_get_lockless(slot);
	if (!pte_present(pte) || !pfn_valid(pte_pfn(pte)))
		return NULL;

	page = pte_page(pte);
	folio = page_folio(page);
	if (!folio_try_get(folio))
		return NULL;
	if (page_folio(page) == folio && pte_same(pte, ptep_get_lockless(slot)))
		return page;
	folio_put(folio);
	return NULL;
}
#else
/* With a reference, or NULL. Interrupts are off. */
static inline struct page *oprof_get_user_page(unsigned long address)
{
	struct page *page;

	return get_user_page_fast_only(address, 0, &page) ? page : NULL;
}
#endif

/*
 * Whether @page is the one at @offset in the current task's vDSO. Only x86 lets a module
 * tell, and it matters most there: 32-bit programs make their system calls from the vDSO.
 */
static inline bool oprof_is_vdso_page(const struct page *page, unsigned long offset)
{
#ifdef CONFIG_X86
	const struct vdso_image *vdso = current->mm->context.vdso_image;

	return vdso && offset < vdso->size && page == virt_to_page(vdso->data + offset);
#else
	return false;
#endif
}

#endif /* _OPROF_SAMPLE_PAGE_H */
